from pathlib import Path

from tf_leak_lint import check_paths

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_the_notebook_shows_three_faults_around_fit():
    found = check_paths(EXAMPLES / "classifier.ipynb")
    assert [(finding.code, finding.severity) for finding in found] == [
        ("TFL701", "error"),
        ("TFL703", "error"),
        ("TFL803", "error"),
    ]
