"""The protocol's requests and notifications."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from tf_leak_lint._checking.file_diagnoses import not_checked
from tf_leak_lint._errors import describe_fault
from tf_leak_lint._hosts.lsp.buffers import Buffers, Checked
from tf_leak_lint._hosts.lsp.fix_all import KINDS, FixAll
from tf_leak_lint._hosts.lsp.notebooks import SYNC_OPTIONS, OpenNotebook
from tf_leak_lint._hosts.lsp.translation import SOURCE, Translation
from tf_leak_lint._hosts.lsp.watching import watch_files
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.sources import Sources, digest
from tf_leak_lint._source.document import is_notebook
from tf_leak_lint._source.span import Span
from tf_leak_lint._version import __version__

DEBOUNCE_SECONDS = 0.2


class _Server(LanguageServer):
    def __init__(self) -> None:
        # pygls miscounts lines after a form feed when it applies incremental changes.
        super().__init__(SOURCE, __version__, types.TextDocumentSyncKind.Full, SYNC_OPTIONS)
        self._buffers = Buffers()
        self._uris: dict[Path, str] = {}
        self._notebooks: dict[Path, OpenNotebook] = {}
        self._edited: set[Path] = set()
        self._timer: asyncio.TimerHandle | None = None

    def opened(self, uri: str) -> None:
        if path := self._take_text(uri):
            self._refresh({path}, is_typing=False)

    def edited(self, uri: str) -> None:
        if path := self._take_text(uri):
            self._check_soon({path})

    def closed(self, uri: str) -> None:
        path = _path_of(uri)
        if self._uris.pop(path, None) is not None:
            self._forget(path, [uri])

    def notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        path = _notebook_path(params.notebook_document.uri)
        self._notebooks[path] = OpenNotebook(params, self.workspace.position_codec)
        self._buffers.texts[path] = self._notebooks[path].text()
        self._publish(path, is_typing=False)

    def notebook_edited(self, uri: str, change: types.NotebookDocumentCellChanges) -> None:
        path = _notebook_path(uri)
        notebook = self._notebooks[path]
        before = notebook.cell_uris
        notebook.apply(change)
        self._clear(set(before).difference(notebook.cell_uris))
        text = notebook.text()
        # Running a cell changes only its data.
        if text != self._buffers.texts[path] or before != notebook.cell_uris:
            self._buffers.texts[path] = text
            self._check_soon({path})

    def notebook_closed(self, uri: str) -> None:
        path = _notebook_path(uri)
        self._forget(path, self._notebooks.pop(path).cell_uris)

    def saved(self, path: Path) -> None:
        """Checks every buffer again, since the saved file may be an import or hold settings."""
        self._catch_up()
        for other in self._buffers.texts:
            self._publish(other, is_typing=other != path)

    def disk_changed(self) -> None:
        self._check_soon(set(self._buffers.texts))

    def current(self, uri: str) -> Translation | None:
        """A document's findings, or None while it does not parse and their places are stale."""
        self._catch_up()
        path, cell = self._place_of(uri)
        if not self._buffers.is_current(path):
            return None
        return self._translation(self._buffers.last_good[path], cell)

    def fix_all(self, uri: str, request: FixAll) -> list[types.CodeAction]:
        current = self.current(uri)
        path, cell = self._place_of(uri)
        if current is None or not self._buffers.last_good[path].findings:
            return []
        texts = {at: checked.text for at, checked in self._buffers.last_good.items()}
        if not (edits := request.edits(texts, path, cell)):
            return []
        return [types.CodeAction(request.title, request.kind, edit=current.workspace_edit(edits))]

    def half_typed(self) -> set[Path]:
        return {path for path in self._buffers.texts if not self._buffers.is_current(path)}

    def _place_of(self, uri: str) -> tuple[Path, int | None]:
        """The buffer and the cell that a document shows."""
        for path, notebook in self._notebooks.items():
            if uri in notebook.cell_uris:
                return path, notebook.cell_uris.index(uri) + 1
        return _path_of(uri), None

    def _take_text(self, uri: str) -> Path | None:
        path = _path_of(uri)
        if is_notebook(path):  # opened as JSON, where positions in cells mean nothing
            return None
        self._uris[path] = uri
        self._buffers.texts[path] = self.workspace.get_text_document(uri).source
        return path

    def _forget(self, path: Path, uris: list[str]) -> None:
        self._edited.discard(path)
        self._buffers.close(path)
        self._clear(uris)
        self._refresh({path}, is_typing=True)

    def _clear(self, uris: Iterable[str]) -> None:
        for uri in uris:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _check_soon(self, paths: set[Path]) -> None:
        self._edited |= paths
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(DEBOUNCE_SECONDS, self._catch_up)

    def _catch_up(self) -> None:
        edited, self._edited = self._edited, set()
        if edited:
            self._refresh(edited, is_typing=True)

    def _refresh(self, paths: set[Path], *, is_typing: bool) -> None:
        for path in sorted(paths & self._buffers.texts.keys()):
            self._publish(path, is_typing=is_typing)
        for path in self._buffers.importers(paths):
            self._publish(path, is_typing=True)

    def _publish(self, path: Path, *, is_typing: bool) -> None:
        try:
            checked = self._buffers.check(path, is_typing=is_typing)
        except Exception as error:
            checked = Checked("", [not_checked(path, describe_fault(error))], Sources())
        if checked is None:
            return
        for cell, uri, version in self._documents(path):
            diagnostics = self._translation(checked, cell).diagnostics()
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, diagnostics, version)
            )

    def _documents(self, path: Path) -> list[tuple[int | None, str, int | None]]:
        """The cell number, address and version of each document that shows this buffer."""
        if notebook := self._notebooks.get(path):
            return [(n, uri, notebook.version(uri)) for n, uri in enumerate(notebook.cell_uris, 1)]
        uri = self._uris[path]
        return [(None, uri, self.workspace.get_text_document(uri).version)]

    def _translation(self, checked: Checked, cell: int | None) -> Translation:
        # A finding about a whole notebook goes on its first cell.
        shown = [found for found in checked.findings if cell in (None, found.span.cell or 1)]
        return Translation(
            checked._replace(findings=shown),
            self.workspace.position_codec,
            uri_of=self._uri_of,
            offers=partial(self._buffers.offers, checked),
        )

    def _uri_of(self, span: Span) -> str:
        if span.cell is not None and span.path in self._notebooks:
            return self._notebooks[span.path].cell_uris[span.cell - 1]
        return self._uris.get(span.path) or span.path.as_uri()


def _path_of(uri: str) -> Path:
    """A document's path. One that is no file is given a name in the working directory."""
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(name or f"untitled-{digest(uri)}.py")


def _notebook_path(uri: str) -> Path:
    path = _path_of(uri)
    return path if is_notebook(path) else path.with_name(path.name + ".ipynb")


def _register(server: _Server) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        watch_files(server)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.opened(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        server.saved(_path_of(params.text_document.uri))

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        server.disk_changed()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def did_open_notebook(params: types.DidOpenNotebookDocumentParams) -> None:
        server.notebook_opened(params)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def did_change_notebook(params: types.DidChangeNotebookDocumentParams) -> None:
        if params.change.cells:
            server.notebook_edited(params.notebook_document.uri, params.change.cells)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_SAVE)
    def did_save_notebook(params: types.DidSaveNotebookDocumentParams) -> None:
        server.saved(_notebook_path(params.notebook_document.uri))

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def did_close_notebook(params: types.DidCloseNotebookDocumentParams) -> None:
        server.notebook_closed(params.notebook_document.uri)

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.CodeActionOptions([types.CodeActionKind.QuickFix, *KINDS]),
    )
    def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if request := FixAll.asked_for(params.context):
            return server.fix_all(params.text_document.uri, request)
        if params.context.only and types.CodeActionKind.QuickFix not in params.context.only:
            return []
        current = server.current(params.text_document.uri)
        return list(current.actions(params.range, server.half_typed())) if current else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        current = server.current(params.text_document.uri)
        return current.hover(params.position) if current else None


def serve() -> None:
    server = _Server()
    _register(server)
    server.start_io()
