"""A notebook that is open in the editor, which sends each cell as a document of its own."""

from __future__ import annotations

import json
import re
from itertools import accumulate, takewhile

from lsprotocol import types
from pygls.workspace import PositionCodec

# Jupyter's with all their cells, so that these are numbered as the command numbers them.
SYNC_OPTIONS = types.NotebookDocumentSyncOptions(
    notebook_selector=[
        types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook"),
        types.NotebookDocumentFilterWithCells(cells=[types.NotebookCellLanguage("python")]),
    ],
    save=True,
)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


class OpenNotebook:
    """The cells' texts, kept here because pygls loses text when it applies their changes."""

    def __init__(self, opened: types.DidOpenNotebookDocumentParams, codec: PositionCodec) -> None:
        self._codec = codec
        self._cells = list(opened.notebook_document.cells)
        self._documents = {document.uri: document for document in opened.cell_text_documents}

    @property
    def cell_uris(self) -> list[str]:
        return [cell.document for cell in self._cells]

    def version(self, cell_uri: str) -> int | None:
        return self._documents[cell_uri].version if cell_uri in self._documents else None

    def text(self) -> str:
        """The notebook as the JSON of an `.ipynb` file."""
        return json.dumps({"cells": list(map(self._saved, self._cells)), "nbformat": 4}, indent=1)

    def apply(self, change: types.NotebookDocumentCellChanges) -> None:
        if structure := change.structure:
            start, count = structure.array.start, structure.array.delete_count
            self._cells[start : start + count] = structure.array.cells or []
            # A cell that changes its language is closed and opened in one step.
            for closed in structure.did_close or ():
                self._documents.pop(closed.uri, None)
            self._documents.update((opened.uri, opened) for opened in structure.did_open or ())
        described = {cell.document: cell for cell in change.data or ()}
        self._cells = [described.get(cell.document, cell) for cell in self._cells]
        for content in change.text_content or ():
            document = self._documents[content.document.uri]
            document.version = content.document.version
            for edit in content.changes:
                document.text = self._edited(document.text, edit)

    def _saved(self, cell: types.NotebookCell) -> object:
        document = self._documents.get(cell.document)
        if document is None or cell.kind != types.NotebookCellKind.Code:
            return {"cell_type": "markdown", "source": ""}
        language = {"vscode": {"languageId": document.language_id}}
        return {"cell_type": "code", "metadata": language, "source": document.text}

    def _edited(self, text: str, edit: types.TextDocumentContentChangeEvent) -> str:
        if not isinstance(edit, types.TextDocumentContentChangePartial):
            return edit.text
        start, end = self._offset(text, edit.range.start), self._offset(text, edit.range.end)
        return text[:start] + edit.text + text[end:]

    def _offset(self, text: str, position: types.Position) -> int:
        for number, line in enumerate(_LINE.finditer(text)):
            if number == position.line:
                ends = accumulate(map(self._codec.client_num_units, line[1]))
                before = takewhile(lambda end: end <= position.character, ends)
                return line.start() + len(list(before))
        return len(text)
