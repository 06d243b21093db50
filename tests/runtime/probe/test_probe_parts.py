import ast
import json
import sys
from pathlib import Path

import pytest

from tf_leak_lint._runtime import probe
from tf_leak_lint._runtime.probe import sampler
from tf_leak_lint._runtime.probe.arguments import Arguments
from tf_leak_lint._runtime.probe.ledger import Ledger
from tf_leak_lint._runtime.probe.patching import Patches
from tf_leak_lint._runtime.probe.reach import Reach


@pytest.mark.parametrize(
    "path", sorted(Path(probe.__file__).parent.rglob("*.py")), ids=lambda p: p.name
)
def test_the_probe_needs_only_the_standard_library_of_python_3_6(path):
    nodes = list(ast.walk(ast.parse(path.read_text(), feature_version=(3, 6))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    newer = {"__future__", "dataclasses", "contextvars"}
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names - newer


def step(x, options=None):
    pass


class Settings:
    def __repr__(self):
        raise AssertionError("the probe must not run the user's code")


def changing(calls):
    arguments = Arguments()
    for value in calls:
        arguments.record(step, (1,), {"options": value})
    return [(each["name"], each["kind"], each["values"]) for each in arguments.changing()]


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda n: n / 10, ("options", "Python float", 40)),
        (lambda n: f"run {n}", ("options", "Python str", 40)),
        (lambda n: [0, n], ("options", "Python list", 40)),
        (lambda n: {"rate": n, "depth": 3}, ("options['rate']", "Python int", 40)),
        (lambda n: Settings(), ("options", "Settings object", 40)),
        (lambda n: lambda: n, ("options", "function object", 40)),
    ],
)
def test_the_argument_that_changes_is_named_with_how(make, expected):
    assert changing(make(n) for n in range(40)) == [expected]


def test_one_object_passed_again_is_no_change():
    assert changing([Settings()] * 40) == []


def test_the_ledger_is_bounded_however_long_the_run():
    ledger = Ledger()
    site = ledger.site("retrace", ("train.py", 1))
    for n in range(20_000):
        site.add_event(n, n + 0.5)
        site.arguments.record(step, ("x" * 100 + str(n),), {"options": {n: n}})
        ledger.site("model", ("generated.py", n))
    assert len(json.dumps(site.snapshot())) < 3000
    assert site.points[-1][1] > 19_000
    assert ledger.overflowed


def test_the_samples_are_bounded_and_span_the_whole_run_with_its_peak_and_its_end():
    series = sampler.Sampler()
    for time in range(100_000):
        series.add((time, 9000 if time == 70_001 else 100, None, 0, (), None, 0, 0, 0))
    times = [sample[0] for sample in series.samples]
    assert 128 <= len(times) <= 256
    assert (times[0], times[-1]) == (0, 99_999) and times[len(times) // 2] > 30_000
    assert 70_001 in times


SOURCE = b'''"""A docstring."""
def decorated(function): return function
for n in range(6):
    if n == 0:
        pass
    elif (n %
          2):
        @decorated
        def odd(): "Its docstring."
    try:
        1 / n
    except ZeroDivisionError:
        failed = n
    if n > 9: never = n
'''


def test_statements_are_counted_wherever_they_stand(tmp_path, monkeypatch):
    path = str((tmp_path / "main.py").resolve())
    reach = Reach([(path, line) for line in (3, 7, 8, 13, 14)], Patches())
    monkeypatch.setattr(sys, "_tf_leak_lint_reach", reach._count, raising=False)
    names = {}
    exec(reach.compile(SOURCE, path), names)
    assert reach.counts == [1, 5, 3, 1, 0]
    assert (names["__doc__"], names["odd"].__doc__) == ("A docstring.", "Its docstring.")


def test_counted_code_runs_in_a_process_that_has_no_probe(tmp_path):
    path = str((tmp_path / "main.py").resolve())
    names = {}
    exec(Reach([(path, 13)], Patches()).compile(SOURCE, path), names)
    assert names["failed"] == 0
