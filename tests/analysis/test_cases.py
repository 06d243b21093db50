"""The model-labelled cases: programs written after public bug reports, and innocent look-alikes."""

import pytest

from tests.analysis.labelled import cases
from tests.analysis.marks import mistakes

CASES = cases()
# Only the cases `5*` were labelled for these rules.
SILENT_FAULTS = (
    "traced-side-effect",
    "split-after-reshuffle",
    "random-before-cache",
    "reshuffled-pairing",
    "restarted-iterator",
    "discarded-dataset",
    "dataset-rechained",
    "endless-cache",
    "missing-training-flag",
    "metric-not-reset",
    "frozen-after-compile",
    "ignored-learning-rate",
    "layer-in-call",
)


@pytest.mark.parametrize("name", CASES)
def test_case_gives_its_marks_and_nothing_else(name, project):
    assert CASES[name]
    assert mistakes(project, CASES[name], () if name.startswith("5") else SILENT_FAULTS) == []
