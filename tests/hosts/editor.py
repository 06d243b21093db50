"""A real language client, talking to `tf-leak-lint lsp`."""

import asyncio
import contextlib
import os

import pytest_lsp
from lsprotocol import types

from tests.scratch import COMMAND


class Editor:
    def __init__(self, client, root):
        self.client = client
        self.registrations = []
        self._root = root
        self._version = 0

    def uri(self, name):
        return name if ":" in name else (self._root / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def open(self, name, text):
        item = types.TextDocumentItem(self.uri(name), "python", 0, text)
        self.client.diagnostics.clear()
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.next_diagnostics(name)

    def type(self, name, text):
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.diagnostics.clear()
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        self.client.diagnostics.clear()
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        self.client.diagnostics.clear()
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    async def next_diagnostics(self, name):
        """The first that are published after the editor's last step."""
        for _ in range(12_000):
            if self.uri(name) in self.client.diagnostics:
                return list(self.client.diagnostics[self.uri(name)])
            await asyncio.sleep(0.005)
        raise TimeoutError(name)

    async def actions(self, name, line, only=None, trigger=None):
        cursor = types.Range(types.Position(line, 0), types.Position(line, 0))
        params = types.CodeActionParams(
            self.document(name), cursor, types.CodeActionContext([], only, trigger)
        )
        return list(await self.client.text_document_code_action_async(params))

    async def hover(self, name, line, character):
        params = types.HoverParams(self.document(name), types.Position(line, character))
        return await self.client.text_document_hover_async(params)


@contextlib.asynccontextmanager
async def editor_in(project):
    variables = os.environ | {"XDG_CACHE_HOME": str(project.root.parent / "cache")}
    client = await pytest_lsp.ClientServerConfig([*COMMAND, "lsp"], server_env=variables).start()
    editor = Editor(client, project.root)

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        editor.registrations += params.registrations

    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await client.initialize_session(
        types.InitializeParams(capabilities, root_uri=project.root.as_uri())
    )
    try:
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
