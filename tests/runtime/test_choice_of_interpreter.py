import subprocess
import sys

import pytest

from tf_leak_lint._runtime.interpreter import choose_interpreter


def environment(folder, has_tensorflow=True):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if has_tensorflow:
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "tensorflow.py").write_text("raise SystemExit('it must not be imported')")
    return str(folder / "bin" / "python")


@pytest.fixture(autouse=True)
def nothing_is_active(monkeypatch, tmp_path, bare_python):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "executable", bare_python)
    monkeypatch.chdir(tmp_path)


def test_the_active_environment_comes_before_the_projects(tmp_path, monkeypatch):
    own, active = environment(tmp_path / ".venv"), environment(tmp_path / "other")
    assert choose_interpreter(None).description == ".venv/bin/python (the project's environment)"
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "other"))
    assert choose_interpreter(None)[:2] == (active, "the active environment")
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert choose_interpreter(None).path == own


def test_one_without_tensorflow_is_passed_over(tmp_path, monkeypatch):
    environment(tmp_path / "tools", has_tensorflow=False)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "tools"))
    chosen = choose_interpreter(None)
    assert "tools/bin/python (the active" in chosen.complaint and "--python" in chosen.complaint
    own = environment(tmp_path / "project" / "venv")
    (tmp_path / "project" / ".git").mkdir()
    chosen = choose_interpreter(None, "project/src/train.py")
    assert (chosen.path, chosen.complaint) == (own, None)


def test_an_environment_above_the_project_is_not_taken(tmp_path, monkeypatch, bare_python):
    environment(tmp_path / ".venv")
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    assert choose_interpreter(None, "train.py").path == bare_python
