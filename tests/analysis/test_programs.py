"""Small programs, each pinning one mechanism."""

import pytest

from tests.analysis.labelled import programs
from tests.analysis.marks import mistakes

PROGRAMS = programs()


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_gives_its_marks_and_nothing_else(name, project):
    assert mistakes(project, PROGRAMS[name]) == []
