import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.scratch import LEAK, ROOT
from tests.source.syntax import EVERY_KIND, dump
from tf_leak_lint._source import plain_nodes
from tf_leak_lint._source.document import read_document
from tf_leak_lint._source.unit import Unit

SOURCES = {
    "every kind": EVERY_KIND,
    "python 2": "print 'old', `x`\nexec code\n",
    "broken": "x = 1\ndef (:\n",
    "unclosed": "x = '''\n",
    **{path.name: path.read_text("utf-8") for path in (ROOT / "tf_leak_lint/_source").glob("*.py")},
}


def lowered(text):
    unit = Unit(read_document(Path("a.py"), text))
    return dump(unit.module), [(error.reason, error.line) for _, error in unit.errors]


@pytest.mark.skipif(plain_nodes._native() is None, reason="this libcst is used with its own nodes")
@pytest.mark.parametrize("name", SOURCES)
def test_plain_nodes_lower_as_libcsts_own_do(name, monkeypatch):
    monkeypatch.setattr(plain_nodes, "is_available", lambda: True)
    plain = lowered(SOURCES[name])
    monkeypatch.setattr(plain_nodes, "is_available", lambda: False)
    assert plain == lowered(SOURCES[name])
    assert bool(plain[1]) == (name in ("broken", "unclosed"))


@pytest.mark.parametrize("first", ["", "import libcst"])
def test_libcst_is_itself_after_a_check(first):
    script = f"""{first}
import tf_leak_lint
assert tf_leak_lint.check_source({LEAK!r}) and tf_leak_lint.check_source({LEAK + "def (:"!r})
import libcst
assert libcst.parse_module("x  = 1").code == "x  = 1"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_the_stand_in_is_not_used_beside_other_threads():
    done = threading.Event()
    threads = [threading.Thread(target=done.wait) for _ in "12"]
    for thread in threads:
        thread.start()
    try:
        assert not plain_nodes.is_available()
    finally:
        done.set()
        for thread in threads:
            thread.join()
