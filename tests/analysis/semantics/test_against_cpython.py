"""Whatever CPython runs is reached, and a value that is called certain is the real one."""

from collections import Counter

import pytest

from tests.analysis.semantics.comparison import compare
from tests.analysis.semantics.programs import program
from tf_leak_lint._analysis.interpreter import flow

BATCH = 100


@pytest.mark.parametrize("first", range(0, 800, BATCH))
def test_generated_programs_agree_with_cpython(first):
    total = Counter()
    for seed in range(first, first + BATCH):
        wrong, counts = compare(program(seed), seed)
        assert wrong == [], f"seed {seed}:\n{program(seed)}"
        total += counts
    assert total["certain"] > total["ran"] / 3  # knowing nothing would agree too


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("land", lambda m, marks, falls_through: None),
        ("for_every_pass", lambda m, run_pass: run_pass()),
    ],
)
def test_the_comparison_notices_a_broken_interpreter(name, broken, monkeypatch):
    monkeypatch.setattr(flow, name, broken)
    assert any(compare(program(seed), seed)[0] for seed in range(800))
