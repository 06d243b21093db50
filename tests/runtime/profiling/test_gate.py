"""The gate and `--compare`. The programs import a `keras` that only counts steps, to be quick."""

import json
from pathlib import Path

import pytest

KERAS = "__version__ = '3.0'\nclass Model:\n    def __call__(self): pass"
LOOP = """
    import collections, time, keras
    model, kept = keras.Model(), {holder}
    for step in range({steps}):  {on_the_loop}
        model()
        kept.append(b"x" * (2**18 + step))  {on_the_line}
        time.sleep(0.003)
"""


def write(workspace, holder="[]", steps=200, on_the_loop="", on_the_line=""):
    workspace.write("keras.py", KERAS)
    workspace.write("main.py", LOOP.format(**locals()))


@pytest.mark.parametrize(
    ("program", "flags", "status", "verdict"),
    [
        ({}, [], 1, "grows"),
        ({}, ["--allow-growth", "80M"], 0, "clean"),
        ({}, ["--allow-growth", "20M"], 1, "grows"),
        ({"on_the_line": "# tf-leak-lint: ignore"}, [], 0, "clean"),
        ({"on_the_loop": "# tf-leak-lint: ignore"}, [], 0, "clean"),
        ({"on_the_line": "# tf-leak-lint: ignore[fit-in-loop]  # noqa"}, [], 1, "grows"),
        ({"holder": "collections.deque(maxlen=800)"}, [], 0, "clean"),
        ({"holder": "collections.deque(maxlen=800)"}, ["--allow-growth", "80M"], 1, "grows"),
        ({"holder": "collections.deque(maxlen=10**9)"}, [], 1, "grows"),
        ({"steps": 3}, [], 2, "inconclusive"),
    ],
)
def test_the_verdict(workspace, program, flags, status, verdict):
    write(workspace, **program)
    process, report = workspace.run(*(flags or ["--fail-on-growth"]), "main.py")
    assert (process.returncode, report["verdict"]) == (status, verdict), process.stderr
    assert len(report["entries"]) == (verdict != "inconclusive")


def test_before_and_after_follow_a_line_that_has_moved(workspace):
    write(workspace)
    workspace.run("main.py")
    write(workspace, holder="(\n    collections.deque(maxlen=100))")
    process, _ = workspace.run("--compare", "report.json", "--html", "page.html", "main.py")
    (row,) = [line for line in process.stderr.splitlines() if "main.py:6 `kept.append" in line]
    before, after = row.split(" -> ")
    assert "KiB a step" in before and "bounded" not in before and "bounded at 2" in after
    assert "time for a step: " in process.stderr
    assert "Before and after" in (workspace.folder / "page.html").read_text()


RELEASED = Path(__file__).parents[2] / "samples" / "release_0_1" / "run-report.json"


def test_a_report_of_the_last_release_is_compared(workspace):
    write(workspace, steps=3)
    process, _ = workspace.run("--compare", RELEASED, "main.py")
    rows = [line for line in process.stderr.splitlines() if line.endswith(" -> gone")]
    assert len(rows) == len(json.loads(RELEASED.read_text())["entries"]) > 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:100], "is not valid JSON"),
        (lambda text: "[]", "is not a report"),
        (lambda text: text.replace('"version": 1', '"version": 7'), "has format 7"),
        (lambda text: text.replace('"events":', '"events": "x", "y":'), "`events` has the wrong"),
        (lambda text: text.replace('"ending"', '"end"'), "has no `ending`"),
    ],
)
def test_a_bad_report_is_refused_before_the_program_starts(workspace, damage, cause):
    workspace.write("main.py", "print('started')")
    workspace.write("old.json", damage(RELEASED.read_text()))
    process = workspace.call("run", "--compare", "old.json", "main.py")
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr and "old.json" in process.stderr


GAPS = """
    import ctypes, mmap, time, keras
    libc, model, kept = ctypes.CDLL(None), keras.Model(), []
    libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    libc.mmap.restype = ctypes.c_void_p
    for step in range(300):
        model()
        size = 40_000 + 256 * step
        {allocate}
        time.sleep(0.005)
"""
# Each block is a little too large for the gaps so far, and what is left of it pins the next gap.
PINNED = """for block in [libc.malloc(size) for _ in range(8)]:
            ctypes.memset(block, 1, size)
            libc.realloc(ctypes.c_void_p(block), 16)"""
MAPPED = """flags = mmap.MAP_PRIVATE | mmap.MAP_ANON
        ctypes.memset(libc.mmap(None, 2**19, 3, flags, -1, ctypes.c_long(0)), 1, 2**19)"""


@pytest.mark.parametrize(
    ("allocate", "kind", "status"), [(PINNED, "fragmentation", 0), (MAPPED, "memory", 1)]
)
def test_fragmentation_is_told_from_a_leak_outside_the_heap(workspace, allocate, kind, status):
    workspace.write("keras.py", KERAS)
    workspace.write("main.py", GAPS.format(allocate=allocate))
    process, report = workspace.run("--fail-on-growth", "main.py")
    assert [entry["kind"] for entry in report["entries"]] == [kind], process.stderr
    assert process.returncode == status
    assert ("MALLOC_ARENA_MAX=1" in process.stderr) == (kind == "fragmentation")
