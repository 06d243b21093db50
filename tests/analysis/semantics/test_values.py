"""What a value is after each construct, apart from any rule. See the head of `values.txt`."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from tests.analysis.semantics.comparison import evaluate
from tf_leak_lint._analysis.domain.values import NoneValue
from tf_leak_lint._analysis.interpreter import generators
from tf_leak_lint._source import ir

_, *PARTS = re.split(r"^=== (.*)\n", Path(__file__).with_name("values.txt").read_text(), flags=re.M)
PROGRAMS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
HEADER = "from world import flip, items, may_fail, seen\nimport itertools\n"


def describe(value):
    if value.constant is not None:
        return repr(value.constant)
    if value.exact and isinstance(value.base, NoneValue):
        return "None"
    return "uncertain" if value.estimate is None else f"likely {value.estimate}"


def results_by_line(code):
    evaluation, found, latest = evaluate(code), defaultdict(set), {}
    generators.bound_loops(evaluation)
    for _, node, value in evaluation.results:
        latest[node] = value
        if isinstance(node, ir.Call) and getattr(node.function, "id", "") == "seen":
            found[code.count("\n", 0, node.start)].add(describe(latest[node.arguments[0]]))
    for loop in evaluation.loops[1:]:
        passes = f"passes: {loop.passes:g}" if loop.known else "passes: unknown"
        found[code.count("\n", 0, loop.site.node.start)].add(passes)
    return found


@pytest.mark.parametrize("name", PROGRAMS)
def test_values(name):
    code = HEADER + PROGRAMS[name]
    found = results_by_line(code)
    expected = {n: line.partition("  # ")[2] for n, line in enumerate(code.split("\n"))}
    expected = {n: text for n, text in expected.items() if text}
    assert expected
    assert {n: " | ".join(sorted(found[n])) or "unreachable" for n in expected} == expected
