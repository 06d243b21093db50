"""The messages are those that VS Code sends."""

import pytest
import pytest_asyncio
from lsprotocol import types

from tests.hosts.editor import editor_in
from tests.scratch import AGENT, HEADER, LEAK, TRAIN

pytestmark = pytest.mark.asyncio
LOOP = LEAK.removeprefix(HEADER)


def cell_uri(name):
    return f"vscode-notebook-cell:/study.ipynb#{name}"


class Notebook:
    def __init__(self, editor):
        self.editor = editor
        self.uri = editor.uri("study.ipynb")

    def open(self, **texts):
        cells, documents = self._cells(texts)
        document = types.NotebookDocument(self.uri, "jupyter-notebook", 0, cells)
        params = types.DidOpenNotebookDocumentParams(document, documents)
        self.editor.client.notebook_document_did_open(params)

    def splice(self, start, removed, **texts):
        cells, documents = self._cells(texts)
        array = types.NotebookCellArrayChange(start, len(removed), cells)
        closed = [types.TextDocumentIdentifier(cell_uri(name)) for name in removed]
        self._change(structure=types.NotebookDocumentCellChangeStructure(array, documents, closed))

    def type(self, name, line, start, end, text):
        extent = types.Range(types.Position(line, start), types.Position(line, end))
        document = types.VersionedTextDocumentIdentifier(1, cell_uri(name))
        edit = types.TextDocumentContentChangePartial(extent, text)
        self._change(text_content=[types.NotebookDocumentCellContentChanges(document, [edit])])

    async def codes(self, name):
        return [found.code for found in await self.editor.next_diagnostics(cell_uri(name))]

    def _change(self, **changes):
        self.editor.client.diagnostics.clear()
        self.editor.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(
                types.VersionedNotebookDocumentIdentifier(1, self.uri),
                types.NotebookDocumentChangeEvent(
                    cells=types.NotebookDocumentCellChanges(**changes)
                ),
            )
        )

    def _cells(self, texts):
        cells, documents = [], []
        for name, text in texts.items():
            is_code = name != "title"
            kind = types.NotebookCellKind.Code if is_code else types.NotebookCellKind.Markup
            cells.append(types.NotebookCell(kind, cell_uri(name)))
            language = "python" if is_code else "markdown"
            documents.append(types.TextDocumentItem(cell_uri(name), language, 0, text))
        return cells, documents


@pytest_asyncio.fixture
async def notebook(project):
    async with editor_in(project) as editor:
        yield Notebook(editor)


async def test_findings_sit_in_their_cells_and_follow_edits(notebook):
    loop = "%%time\n\f\n" + LOOP.replace("values", "seen['😀']")
    notebook.open(title="# It's a title", setup="!pip install keras\n" + HEADER, loop=loop)
    (found,) = await notebook.editor.next_diagnostics(cell_uri("loop"))
    assert (found.code, str(found.range)) == ("TFL203", "4:17-4:37")
    assert found.related_information[0].location.uri == cell_uri("loop")
    assert await notebook.codes("setup") == await notebook.codes("title") == []
    assert await notebook.editor.hover(cell_uri("loop"), 4, 20)
    assert await notebook.editor.hover(cell_uri("setup"), 4, 20) is None
    suppress = (await notebook.editor.actions(cell_uri("loop"), 4))[-1]
    assert str(suppress.edit.changes[cell_uri("loop")][0].range) == "4:37-4:37"

    notebook.type("loop", 4, 23, 30, "summary")
    assert await notebook.codes("loop") == []
    notebook.type("loop", 4, 23, 30, "predict")
    assert await notebook.codes("loop") == ["TFL203"]
    notebook.splice(0, ["title"], broken="def (")
    assert (await notebook.codes("loop"), await notebook.codes("broken")) == (["TFL203"], [])
    notebook.editor.client.diagnostics.clear()
    saved = types.DidSaveNotebookDocumentParams(types.NotebookDocumentIdentifier(notebook.uri))
    notebook.editor.client.notebook_document_did_save(saved)
    assert await notebook.codes("broken") == ["TFL001"]
    notebook.splice(2, ["loop"])
    assert await notebook.codes("loop") == []


async def test_a_notebook_sees_the_open_files_that_it_imports(notebook):
    editor = notebook.editor
    await editor.open("agent.py", AGENT)
    notebook.open(train=TRAIN)
    assert await notebook.codes("train") == ["TFL203"]
    editor.type("agent.py", AGENT.replace("predict", "summary"))
    assert await notebook.codes("train") == []
    editor.type("agent.py", AGENT)
    assert await notebook.codes("train") == ["TFL203"]
    editor.client.diagnostics.clear()
    cells = [types.TextDocumentIdentifier(cell_uri("train"))]
    closed = types.DidCloseNotebookDocumentParams(
        types.NotebookDocumentIdentifier(notebook.uri), cells
    )
    editor.client.notebook_document_did_close(closed)
    assert await notebook.codes("train") == []


async def test_fix_all_covers_one_cell_or_the_whole_notebook(project):
    loop = LOOP.replace("while True", "for step in range(10_000)")
    async with editor_in(project) as editor:
        Notebook(editor).open(title="# Study", setup=HEADER, first=loop, second=loop)

        async def edited(kind):
            (action,) = await editor.actions(cell_uri("first"), 0, only=[kind])
            return list(action.edit.changes)

        assert await edited("source.fixAll.tf-leak-lint") == [cell_uri("first")]
        both = [cell_uri("first"), cell_uri("second")]
        assert await edited("notebook.source.fixAll.tf-leak-lint") == both
