"""Which statements an edit changes, and that marking them changes nothing else."""

from pathlib import Path

import pytest

from tf_leak_lint._runtime.trial.statements import (
    changes_between,
    marked,
    markers_of,
    statements_of,
)

PATH = Path("/project/train.py")
LOOP = "for x in data:\n    fit(x)\n    save()\n"


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (LOOP, "'''Trains.'''\nfor x in data:  # all\n  fit( x )\n\n  save()\n", []),
        (LOOP, "if __name__ == '__main__':\n for x in data:\n  fit(x)\n  save()\n", [1]),
        (LOOP, "for x in data:\n    fit(x)\nsave()\n", [3]),
        ("def f():\n    a()\n    b()\nc()\n", "@jit\ndef f():\n    a()\n    b()\nc()\n", [1, 3, 4]),
        ("try: a()\nexcept A: b()\n", "try: a()\nexcept B: b()\n", [1]),
    ],
)
def test_layout_is_no_change_and_nesting_is(old, new, lines):
    changes = changes_between(*(statements_of(PATH, each.encode()) for each in (old, new)))
    assert [each.span.line for each in changes.new] == lines


def test_markers_tell_what_ran_and_move_no_line():
    source = (
        b"# coding: latin-1\r\n'''Doc.'''\r\nfrom __future__ import annotations\r\n"
        b"name = '\xe9'; size = 1\r\nif size > 1: size = 2\r\n"
        b"class Kind:\r\n    '''Kept.'''\r\n    def unused(self):\r\n     return 1\r\n    a = 1\r\n"
    )
    markers = markers_of(statements_of(PATH, source))
    ran = []
    names = {"__tf_leak_lint_ran__": type("Ran", (), {"__getitem__": ran.append})()}
    exec(marked({PATH: source}, markers)[PATH], names)
    assert [markers[number].line for number in ran] == [4, 4, 10]
    assert (names["name"], names["__doc__"], names["Kind"].__doc__) == ("\xe9", "Doc.", "Kept.")
    assert names["Kind"].unused.__code__.co_firstlineno == 8
