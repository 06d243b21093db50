"""Each test asks git itself."""

import os
import random
from pathlib import Path

import pytest

from tf_leak_lint._project.discovery import files_under, is_skipped

FOLDERS = ["", "data/", "data/raw/", "src/", "src/data/", "a b/", "keep.py.d/"]
FILES = [folder + name for folder in FOLDERS for name in ("keep.py", "x1.py", "É.py", "[a].py")]
PARTS = ["*", "**", "***", "data", "raw", "src", "keep.py", "*.py", "k*", "**.py", "?.py", "??.py"]
PARTS += ["x[0-9].py", "[!k]*", "[^a-w]1.py", "x[[:digit:]].py", r"\[a\].py", "[][]*", "[z-a]*"]
PARTS += [r"a\ b", "a b  ", "[", "[[:nope:]]*", "\\", "#", "DATA", "da*ta", "[a-]*", "[!]*"]


@pytest.fixture
def tree(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    for name in FILES:
        project.write(name, "")
    project.git("init")
    return project


def walked(folder):
    found = files_under(folder, lambda path, is_folder: False, pytest.fail)
    return {path.relative_to(folder).as_posix() for path in found}


def seen_by_git(project, folder="."):
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py"]
    return set(os.fsdecode(project.git("-C", folder, *listing)).split("\0")) - {""}


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ("*\n!*/\n!*.py\n", "data/raw/keep.py"),
        ("data/**\n!data/keep.py\n", "data/keep.py"),
        ("/*\n!/src\n/src/*\n!/src/data\n", "src/data/x1.py"),
        ("data/\n!data/keep.py\n", "keep.py"),
    ],
)
def test_a_later_pattern_brings_files_back(tree, lines, kept):
    tree.write(".gitignore", lines)
    assert kept in walked(tree.root) == seen_by_git(tree)


def test_any_patterns_mean_what_they_mean_to_git(tree):
    choose = random.Random(0)

    def line():
        glob = "/".join(choose.choices(PARTS, k=choose.choice([1, 1, 1, 2, 2, 3])))
        return choose.choice(["", "", "!", "!", "/", "!/"]) + glob + choose.choice(["", "", "/"])

    sizes = set()
    for _ in range(150):
        files = {name: [line() for _ in range(choose.randrange(7))] for name in ("", "data/")}
        for folder, lines in files.items():
            tree.write(f"{folder}.gitignore", "\n".join(lines))
        seen = seen_by_git(tree)
        assert walked(tree.root) == seen, files
        probe = choose.choice(FILES)
        assert is_skipped(tree.root / probe) == (probe not in seen), files
        sizes.add(len(seen))
    assert len(sizes) > 10


@pytest.mark.parametrize("layout", ["--index-version=2", "--index-version=4", "--split-index"])
def test_a_tracked_file_is_not_ignored(tree, layout):
    tree.write(".gitignore", "data/\nx1.py\n")
    tree.write("data/" + "long" * 40 + ".py", "")
    tree.git("add", "--force", "data/long*", "data/raw/keep.py", "keep.py", "src/x1.py")
    tree.git("add", "--force", "--intent-to-add", "data/x1.py")
    tree.git("update-index", layout)
    assert "data/raw/keep.py" in walked(tree.root) == seen_by_git(tree)


def test_the_users_own_ignore_file_and_case_setting_hold(tree):
    tree.write("../home/.config/git/ignore", "DATA\nx1.py\n")
    assert "data/keep.py" in walked(tree.root) == seen_by_git(tree)
    tree.git("config", "core.ignoreCase", "true")
    assert "data/keep.py" not in walked(tree.root) == seen_by_git(tree)
    tree.write("../home/other", "keep.py\n")
    tree.git("config", "core.excludesFile", "~/other")
    assert "x1.py" in walked(tree.root) == seen_by_git(tree)


def test_a_linked_work_tree_has_its_own_index_and_the_shared_excludes(tree):
    tree.git("add", "x1.py")
    tree.git("commit", "-m", "Start")
    tree.git("worktree", "add", "../linked")
    tree.write(".git/info/exclude", "x*.py\n")
    tree.write("../linked/x2.py", "")
    assert walked(tree.root.parent / "linked") == seen_by_git(tree, "../linked") == {"x1.py"}


def test_a_repository_within_has_only_its_own_patterns(tree):
    tree.write(".gitignore", "keep.py\n")
    tree.git("init", "src")
    inner = {name.removeprefix("src/") for name in walked(tree.root) if name.startswith("src/")}
    assert "keep.py" in inner == seen_by_git(tree, "src")


def test_a_linked_ignore_file_is_not_followed(tree):
    Path(".gitignore").symlink_to(tree.write("rules", "*\n"))
    assert walked(tree.root) == seen_by_git(tree) == set(FILES)


def test_a_damaged_index_costs_nothing_else(tree):
    tree.write(".gitignore", "data/\n")
    tree.git("add", ".")
    seen = seen_by_git(tree)
    tree.write(".git/index", Path(".git/index").read_bytes()[:150])
    assert walked(tree.root) == seen


@pytest.mark.parametrize(
    "lines", ["*\n!*/\n!k*.py\n", "data/**\n!data/keep.py\n", "/*\n!/src\n", "data/\n!data/x1.py"]
)
def test_without_git_the_ignore_files_decide(tree, lines, monkeypatch):
    tree.write(".gitignore", lines)
    tree.write("src/.gitignore", "!x1.py\n/keep.py\n")
    seen = seen_by_git(tree)
    monkeypatch.setenv("PATH", "")
    assert walked(tree.root) == seen == {name for name in FILES if not is_skipped(tree.root / name)}


def test_a_folder_below_the_root_is_walked_as_git_sees_it(tree):
    tree.write(".gitignore", "x1.py\nraw/\nsrc/data/*\n")
    for folder in ("data", "src", "a b"):
        assert walked(tree.root / folder) == seen_by_git(tree, folder)


def test_no_program_that_the_repository_names_is_run(tree):
    tree.write("watch", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    tree.git("add", "keep.py")
    tree.git("config", "core.fsmonitor", "./watch")
    assert walked(tree.root) and not is_skipped(tree.root / "keep.py")
    assert not Path("ran").exists()
    seen_by_git(tree)
    assert Path("ran").exists()
