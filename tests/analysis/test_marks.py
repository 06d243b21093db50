"""The judge of the labelled programs notices each kind of mistake."""

import pytest

from tests.analysis.marks import mistakes
from tests.scratch import CLEAN, LEAK


def marked(text, mark):
    return {"main.py": f"{text.rstrip()}  # {mark}\n"}


@pytest.mark.parametrize(
    ("text", "mark", "expected"),
    [
        (LEAK, "expect: predict-in-loop", []),
        (LEAK, "allow: fit-in-loop, predict-in-loop", []),
        (CLEAN, "allow: predict-in-loop", []),
        (CLEAN, "expect: predict-in-loop", ["missed: main.py:6 predict-in-loop"]),
        (CLEAN, "expect-low: predict-in-loop", ["missed: main.py:6 predict-in-loop"]),
        (LEAK, "expect-low: predict-in-loop", ["high confidence: main.py:6 predict-in-loop"]),
        (LEAK, "allow: fit-in-loop", ["false alarm: main.py:6 predict-in-loop"]),
    ],
)
def test_marks_are_held_against_findings(project, text, mark, expected):
    assert mistakes(project, marked(text, mark)) == expected


def test_an_unjudged_rule_raises_no_false_alarm(project):
    assert mistakes(project, {"main.py": LEAK}, unjudged=["predict-in-loop"]) == []
