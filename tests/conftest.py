import signal

import pytest

from tests.scratch import Project


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every process that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository as the working directory."""
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in ("FORCE_COLOR", "NO_COLOR", "TF_LEAK_LINT_NO_CACHE", "TF_LEAK_LINT_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    return Project(root)
