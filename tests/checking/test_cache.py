import json
import os
import random
import resource
import shutil
import subprocess

import pytest

from tests.scratch import AGENT, CLEAN, COMMAND, LEAK, TRAIN, notebook
from tf_leak_lint._checking.cache.report_codec import from_data, to_data
from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._project import cache_folder
from tf_leak_lint._project.cache_folder import FOLDER_NAME, CacheFolder
from tf_leak_lint._project.sources import Sources, digest
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.resolver import SettingsResolver

OPTIONS = Options(shows_low=False)
FOUND = [("train.py", 6, "TFL203")]
AGENTS = [
    AGENT,
    "\n" + AGENT,
    AGENT.replace("predict", "summary"),  # of the same size
    AGENT.rstrip() + "  # noqa: TFL203\n",
    AGENT + "def (:\n",
    "from core import Agent\n",
    "class Agent: ...\n",
]
# What each path may hold. It may also be missing.
CONTENTS = {
    "train.py": [TRAIN, TRAIN, LEAK, CLEAN],
    "lab/study.ipynb": [notebook(TRAIN)],
    "lab/__init__.py": [""],
    "lab/agent.py": AGENTS,
    "agent.py": AGENTS,
    "agent/__init__.py": AGENTS,
    "src/agent.py": AGENTS,
    "core.py": AGENTS[:5],
    "requirements.txt": ["tensorflow==2.12.0", "tensorflow==2.21.0", "tensorflow==1.15.5"],
    "pyproject.toml": [
        f"[tool.tf-leak-lint]\n{line}"
        for line in ("", 'ignore = ["TFL203"]', 'hot-functions = ["*.answer"]', 'select = ["ALL"]')
    ],
}


def records(project):
    return sorted((project.root / FOLDER_NAME).glob("*/*"))


def recalled(project, path):
    return Engine(Sources(), CacheFolder(project.root / FOLDER_NAME)).recall(path, OPTIONS)


@pytest.mark.parametrize("seed", range(3))
def test_cached_equals_uncached_as_files_come_and_go(project, seed):
    choose = random.Random(seed)
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    answers = set()
    for _ in range(40):
        paths = choose.choice([["."], ["."], [str(path) for path in project.root.glob("t*.py")]])
        cached = project.run("--format", "json", "--verbose", *paths)
        assert cached == project.run("--format", "json", "--verbose", "--no-cache", *paths)
        assert cached.status != 2, cached.err
        answers.add(json.dumps(json.loads(cached.out)["findings"]))
        name = choose.choice(list(CONTENTS))
        if choose.random() < 0.7:
            os.utime(project.write(name, choose.choice(CONTENTS[name])), (0, 0))
        elif name == "agent/__init__.py":
            shutil.rmtree("agent", ignore_errors=True)
        else:
            (project.root / name).unlink(missing_ok=True)
    assert len(answers) > 3


def test_a_cached_run_imports_neither_the_parser_nor_the_analysis(project):
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    command = [COMMAND[0], "-v", *COMMAND[1:], "--format", "concise"]
    cold, warm = (subprocess.run(command, capture_output=True, text=True) for _ in "12")
    assert warm.stdout == cold.stdout != ""
    for module in ("import 'tf_leak_lint._source.parser", "import 'tf_leak_lint._checking.checker"):
        assert module in cold.stderr
        assert module not in warm.stderr


def test_a_report_comes_back_whole(project):
    path = project.write("train.py", LEAK + "    unknown.predict(state)\n")
    report = Linter(Sources(), SettingsResolver()).report(path)
    assert report.diagnoses[0].fix and report.diagnoses[0].trace
    assert repr(from_data(json.loads(json.dumps(to_data(report))))) == repr(report)


def test_another_build_of_the_tool_does_not_share_entries(project, monkeypatch):
    path = project.write("train.py", LEAK)
    project.run()
    assert recalled(project, path) is not None
    monkeypatch.setattr(cache_folder, "_tool_digest", lambda: "another")
    assert recalled(project, path) is None


@pytest.mark.parametrize("last", [CLEAN, LEAK])
def test_a_file_that_changed_during_the_run_is_not_stored(project, last):
    path = project.write("train.py", CLEAN)
    sources = Sources()
    sources.state(path)
    path.write_text(LEAK)
    Engine(sources, CacheFolder(project.root / FOLDER_NAME)).check(path, OPTIONS)
    path.write_text(last)
    assert recalled(project, path) is None


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data.replace(b"TFL203", b"TFL204"),
        lambda data: b"\x80\x04\xff" * 50,
    ],
)
def test_a_corrupt_cache_is_ignored_and_mended(project, spoil):
    project.write("train.py", LEAK)
    assert project.sites() == FOUND
    sound = {record: record.read_bytes() for record in records(project)}
    for record, data in sound.items():
        record.write_bytes(spoil(data))
    assert project.sites() == FOUND
    assert {record: record.read_bytes() for record in records(project)} == sound


def test_the_records_of_a_deleted_file_go(project):
    project.write("train.py", LEAK)
    project.run()
    count = len(records(project))
    os.rename("train.py", "study.py")
    project.run()
    assert len(records(project)) == count


def test_the_edits_of_a_report_are_kept_until_their_file_changes(project):
    path = project.write("train.py", LEAK)
    cold = project.findings()
    assert cold[0]["fix"]["edits"]
    [record] = [each for each in records(project) if each.suffix == ".edits"]
    written = record.stat().st_ino
    assert project.findings() == cold
    assert record.stat().st_ino == written
    path.write_text(LEAK.replace("predict(state)", "predict(state, verbose=0)"))
    assert project.findings() == project.findings("--no-cache") != cold


def test_a_cache_that_someone_else_wrote_hides_nothing(project, monkeypatch, tmp_path):
    path = project.write("train.py", LEAK)
    clean = Linter(Sources(), SettingsResolver()).report(project.write("clean.py", CLEAN))
    with monkeypatch.context() as forger:
        forger.setenv("XDG_STATE_HOME", str(tmp_path / "stranger"))
        with monkeypatch.context() as patched:
            patched.setattr(
                "tf_leak_lint._checking.cache.reports.to_data", lambda _: to_data(clean)
            )
            project.run("train.py")
        assert project.sites("train.py") == []  # the forgery works on its maker
    assert recalled(project, path) is None
    assert project.sites("train.py") == FOUND


def test_with_no_place_for_the_key_there_is_no_cache(project, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project.write("train.py", LEAK)))
    assert project.sites() == FOUND
    assert "the cache was not saved: its key cannot be kept in" in project.run().err
    assert records(project) == []


def test_a_fix_takes_nothing_from_the_cache(project):
    path = project.write("train.py", LEAK)
    project.write("user.py", "import train\ntrain.model.summary()\n")  # so its tree is kept
    project.run()
    folder = CacheFolder(project.root / FOLDER_NAME)
    key = digest(LEAK)
    folder.write(path, "tree", folder.read(path, "tree", key).replace(b"predict", b"forged"), key)
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert path.read_text() == CLEAN


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_cache_that_cannot_be_written_costs_only_a_warning(project, jobs):
    project.write("train.py", CLEAN)
    project.write("other.py", CLEAN)
    project.run()
    for record in records(project):
        record.chmod(0o444)
    project.write("train.py", LEAK)
    project.write("other.py", CLEAN + "done = True\n")
    assert project.sites() == FOUND
    assert "the cache was not saved" in project.run("--jobs", jobs).err
    assert project.sites("--cache-dir", "train.py/cache") == FOUND


def test_a_full_disk_leaves_no_half_written_cache(project):
    project.write("train.py", LEAK)
    done = subprocess.run(
        [COMMAND[0], "-B", *COMMAND[1:], "--format", "github"],  # a count of fixes would fit
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, "TFL203" in done.stdout) == (1, True)
    assert "the cache was not saved" in done.stderr
    assert records(project) == []


def test_runs_may_share_a_cache_at_the_same_time(project):
    names = [project.write(f"train{index}.py", "\n" * index + LEAK).name for index in range(3)]
    runs = [subprocess.Popen([*COMMAND, name], stdout=subprocess.DEVNULL) for name in names]
    assert [run.wait() for run in runs] == [1, 1, 1]
    assert project.sites() == [(name, 6 + index, "TFL203") for index, name in enumerate(names)]


def test_a_link_in_the_place_of_the_cache_is_not_followed(project, tmp_path):
    project.write("train.py", LEAK)
    (tmp_path / "elsewhere").mkdir()
    os.symlink(tmp_path / "elsewhere", FOLDER_NAME)
    assert project.sites() == FOUND
    assert os.listdir(tmp_path / "elsewhere") == []


def test_git_does_not_see_the_cache_and_no_cache_makes_none(project):
    project.git("init")
    project.write("train.py", LEAK)
    project.run("--no-cache")
    assert not os.path.exists(FOLDER_NAME)
    project.run()
    assert project.git("status", "--porcelain") == b"?? train.py\n"


@pytest.mark.parametrize(
    "host",
    [
        ["tf_leak_lint"],
        ["flake8", "--select=TFL"],
        ["pylint", "--load-plugins=tf_leak_lint.pylint_plugin", "--disable=C,E", "train.py"],
    ],
    ids=lambda host: host[0],
)
def test_every_host_uses_the_cache_unless_the_environment_says_otherwise(project, host):
    project.write("train.py", LEAK)

    def parses(**variables):
        done = project.tool(*host, env={**os.environ, "PYTHONVERBOSE": "1", **variables})
        assert "train.py:6" in done.stdout
        return "import 'tf_leak_lint._source.parser" in done.stderr

    assert parses(TF_LEAK_LINT_NO_CACHE="1") and parses(TF_LEAK_LINT_CACHE_DIR="moved")
    assert sorted(os.listdir()) == [".git", "moved", "train.py"]
    project.run()
    assert not parses()
