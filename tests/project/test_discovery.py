import contextlib
import os

import pytest

from tests.scratch import LEAK


def checked(project, *arguments):
    return [path for path, _, _ in project.sites(*arguments)]


def test_environments_and_tool_folders_are_skipped(project):
    project.write("py311/pyvenv.cfg", "")
    project.write("conda/conda-meta/history", "")
    for folder in ("py311", "conda", ".tox", "lib/site-packages", ".ipynb_checkpoints", "env"):
        project.write(f"{folder}/train.py", LEAK)
    project.write("._train.py", b"\0\5\26\7")
    assert checked(project) == ["env/train.py"]


def test_ignore_files_mean_what_they_mean_to_git(project):
    project.git("init")
    project.write(".gitignore", "\ufeffbuild/\r\n/top.py\r\ngen_*.py\r\n!\r\nbad\\\r\n[z-a]\r\n")
    project.write("sub/.gitignore", "!gen_kept.py\nlocal.py\n")
    project.write(".git/info/exclude", "private.py\n")
    names = ["build/a", "top", "sub/top", "gen_a", "sub/gen_b", "sub/gen_kept", "sub/local"]
    for name in [*names, "local", "private", "sub/build/a"]:
        project.write(f"{name}.py", LEAK)
    listed = project.git("ls-files", "--others", "--exclude-standard", "*.py").decode().split()
    assert checked(project) == listed == ["local.py", "sub/gen_kept.py", "sub/top.py"]
    assert checked(project, "sub") == ["sub/gen_kept.py", "sub/top.py"]


def test_a_named_path_is_checked_although_ignored(project):
    project.write(".gitignore", "data/\n")
    project.write("data/train.py", LEAK)
    project.write("bin/train", LEAK)
    assert checked(project, "data", "bin/train") == ["bin/train", "data/train.py"]


def test_a_file_named_twice_is_checked_once(project):
    project.write("train.py", LEAK)
    assert checked(project, ".", "train.py", "./train.py") == ["train.py"]


def test_link_loops_and_dangling_links_are_passed_over(project):
    project.write("src/train.py", LEAK)
    os.symlink("..", "src/up")
    os.symlink("loop.py", "loop.py")
    os.symlink("nowhere", ".#train.py")
    assert checked(project) == ["src/train.py"]
    assert project.sites("loop.py") == [("loop.py", 1, "TFL001")]


def test_a_named_pipe_is_reported_and_never_opened(project):
    for name in ("pipe.py", ".gitignore", "pyproject.toml", "requirements.txt"):
        os.mkfifo(name)
    project.write("train.py", "import pipe\n" + LEAK)
    assert project.sites() == [("pipe.py", 1, "TFL001"), ("train.py", 7, "TFL203")]


def test_what_cannot_be_read_is_named_and_the_rest_is_checked(project):
    project.write("train.py", LEAK)
    project.write("secret.py", LEAK).chmod(0)
    with contextlib.suppress(PermissionError), open("secret.py"):
        pytest.skip("this user can read everything")
    project.write("closed/train.py", LEAK).parent.chmod(0)
    outcome = project.run("--format", "concise")
    (project.root / "closed").chmod(0o700)
    assert outcome.status == 2
    assert "closed: the folder cannot be listed: Permission denied" in outcome.err
    assert "secret.py:1:1: " in outcome.out
    assert "train.py:6:14: " in outcome.out


@pytest.mark.parametrize("home", ["test/clone", "clone"])
def test_only_folders_inside_the_project_make_a_file_a_test(project, home):
    source = LEAK.partition("while")[0] + "def test_agent():\n    while True:\n"
    source += "        model.predict(observe()[None])\n"
    project.write(f"{home}/agent.py", source)
    project.write(f"{home}/tests/agent.py", source)
    assert checked(project) == ([] if home.startswith("test") else ["clone/agent.py"])
    (project.root / home / ".git").mkdir()
    assert checked(project) == [f"{home}/agent.py"]
