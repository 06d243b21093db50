"""Applies plans that a test writes out, with places given by the text that is there."""

from pathlib import Path
from textwrap import dedent

from tf_leak_lint._fixes.applying.splicing import apply_edits
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._fixes.plans import Extent
from tf_leak_lint._fixes.rewriter import Rewriter
from tf_leak_lint._source.document import read_document
from tf_leak_lint._source.span import Span

HEAD = "import tensorflow as tf\n"


class Code:
    def __init__(self, text, head=HEAD, name="main.py"):
        self._head, self._path = head, Path(name).absolute()
        self._data = (head + dedent(text).removeprefix("\n")).encode()
        self._document = read_document(self._path, self._data)
        self._code = "".join(cell.code + "\n" for cell in self._document.cells)

    def at(self, text):
        assert self._code.count(text) == 1, text
        return self._code.index(text)

    def extent(self, text, within=None):
        start = self.at(within) + within.index(text) if within else self.at(text)
        return Extent(start, start + len(text))

    def changed(self, *changes):
        rewriter = Rewriter(self._document)
        edits = dict.fromkeys(edit for change in changes for edit in rewriter.edits(change))
        placed = [Edit(Span(self._path, *edit[:5]), edit.text) for edit in edits]
        return apply_edits(self._path, self._data, placed).decode().removeprefix(self._head)


def text(block):
    return dedent(block).removeprefix("\n")
