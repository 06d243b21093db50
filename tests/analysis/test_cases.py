"""The model-labelled cases: programs written after public bug reports, and innocent look-alikes."""

import pytest

from tests.analysis.labelled import cases, unjudged_in
from tests.analysis.marks import mistakes

CASES = cases()


@pytest.mark.parametrize("name", CASES)
def test_case_gives_its_marks_and_nothing_else(name, project):
    assert CASES[name]
    assert mistakes(project, CASES[name], unjudged_in(name)) == []
