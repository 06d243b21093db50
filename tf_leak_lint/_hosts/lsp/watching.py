"""Asks the editor to tell us of changes on disk that can change a finding."""

from __future__ import annotations

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_PATTERNS = (
    "**/*.py",
    "**/*.json",  # baselines
    "**/*.{toml,cfg,lock,yml,yaml}",  # settings and pins
    "**/*{requirements,constraints}*.{txt,in}",
    "**/requirements/*",
    "**/{Pipfile,Dockerfile,.env,.envrc,.gitignore}",
)


def watch_files(server: LanguageServer) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        watchers = [types.FileSystemWatcher(pattern) for pattern in _PATTERNS]
        registration = types.Registration(
            id="watched-files",
            method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            register_options=types.DidChangeWatchedFilesRegistrationOptions(watchers),
        )
        server.client_register_capability(types.RegistrationParams([registration]))
