import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.scratch import CLEAN, COMMAND, LEAK, ROOT, Project
from tf_leak_lint._hosts.commands.init import hook, origin
from tf_leak_lint._hosts.commands.init.origin import Origin
from tf_leak_lint._settings.toml import parse_toml

HOOKS = ".pre-commit-config.yaml"
BASELINE = "tf-leak-lint-baseline.json"
URL = "https://example.invalid/tf-leak-lint"
ENTRY = {"repo": URL, "rev": "v1", "hooks": [{"id": "tf-leak-lint"}]}


@pytest.fixture
def lab(project, monkeypatch):
    """A project with one old finding. Only the tests of git's hook run pre-commit."""
    project.write("train.py", LEAK)
    project.write("requirements.txt", "tensorflow==2.12.0\n")
    monkeypatch.setattr(hook, "install", lambda root: [])
    return project


def init(project, *flags):
    return project.run("init", "--repo", URL, "--rev", "v1", *flags)


def contents(project):
    found = project.root.rglob("*")
    return {path: path.is_file() and path.read_bytes() for path in found}


def keeps_every_byte(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def test_old_findings_can_be_committed_and_a_new_one_is_refused(
    project, release, tmp_path, monkeypatch
):
    project.git("init")
    project.write("train.py", LEAK)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    commit = Project(release).git("rev-parse", "HEAD").decode().strip()
    done = project.run("init", "--repo", str(release), "--rev", commit)
    assert "git now runs the hook" in done.err
    assert "exists only on this machine" in done.err
    project.git("add", ".")
    project.git("commit", "-m", "Adopt the linter")
    project.write("serve.py", LEAK)
    project.git("add", ".")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        project.git("commit", "-m", "Serve")
    said = refused.value.stderr.decode()
    assert "serve.py:6:14" in said and "train.py" not in said and "WARNING" not in said
    assert project.git("rev-list", "--count", "HEAD") == b"1\n"
    assert "pre-commit install" not in project.run("init").err


def test_check_passes_afterwards_and_a_second_run_changes_nothing(lab):
    first = init(lab, "--ci", "github", "--ci", "gitlab")
    assert first.status == 0
    assert "The TensorFlow version is 2.12, from requirements.txt." in first.err
    assert lab.run("--no-cache").status == 0
    lab.write("serve.py", LEAK)
    before = contents(lab)
    assert "No file needed a change." in init(lab, "--ci", "github", "--ci", "gitlab").err
    assert contents(lab) == before
    assert lab.sites() == [("serve.py", 6, "TFL203")]


def test_it_sets_up_the_root_and_the_sub_projects_from_any_folder(lab, monkeypatch):
    lab.write("agents/train.py", LEAK)
    lab.configure('ignore = ["TFL1"]', "agents")
    monkeypatch.chdir("agents")
    assert init(lab).status == 0
    assert lab.sites("..") == []
    assert len(json.loads((lab.root / BASELINE).read_text())["findings"]) == 2


def test_an_unpinned_version_comes_from_the_projects_environment(lab):
    lab.write("requirements.txt", "tensorflow\n")
    lab.write(
        ".venv/lib/python3.9/site-packages/tensorflow-2.10.1.dist-info/METADATA",
        "Name: tensorflow\nVersion: 2.10.1\n",
    )
    assert "The TensorFlow version is 2.10, from .venv." in init(lab).err
    assert 'tensorflow = "2.10"' in Path("pyproject.toml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# ours\n[tool.black]   # style\nline-length=88\n\n# last\n[project]\nname = 'x'",
        "\ufeff[tool.tf-leak-lint]\r\nignore = [ 'TFL1' ]  # later\r\n\r\n[tool.ruff]\r\n",
        "[tool.tf-leak-lint.severity]\nTFL203 = 'error'\n",
        "[tool.tf-leak-lint]\nselect = []\n[x]\n[tool.tf-leak-lint.severity]\nTFL2 = 'error'\n",
        "tool.black.line-length = 88\n[project]\n",
        "[tool]\ntf-leak-lint = {fail-on = 'info'}\n",
        "tool = {black = {}}\n",
    ],
)
def test_the_settings_file_keeps_its_comments_and_layout(lab, text):
    file = lab.write("pyproject.toml", text)
    assert init(lab).status == 0
    after = file.read_bytes().decode()
    assert keeps_every_byte(text, after)
    assert after.count("\r") in (0, after.count("\n"))
    assert parse_toml(after.removeprefix("\ufeff"))["tool"]["tf-leak-lint"]["baseline"] == BASELINE
    assert lab.sites() == []


@pytest.mark.parametrize(
    "text",
    [
        "# none yet\n",
        "repos: []  # none yet\nfail_fast: true\n",
        "repos:\n",
        "repos:\n-   repo: meta  # theirs\n    hooks:\n    -   id: identity",
        "---\r\nrepos:\r\n    - repo: meta\r\n      hooks: []\r\n\r\n# why\r\nci: {}\r\n",
        "repos: [{repo: meta, hooks: [{id: identity}]}]\n",
        "repos:\n- repo: local\n  hooks:\n  - id: é😀\n    files: |\n      a\n      # b\n",
    ],
)
def test_the_hook_file_keeps_its_comments_and_layout(lab, text):
    file = lab.write(HOOKS, text)
    assert init(lab).status == 0
    after = file.read_bytes().decode()
    assert keeps_every_byte(text.replace(" []", ""), after)
    assert after.count("\r") in (0, after.count("\n"))
    before = yaml.safe_load(text) or {}
    assert yaml.safe_load(after) == before | {"repos": [*(before.get("repos") or ()), ENTRY]}
    assert ("# why\r\nci" in after) == ("why" in text)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("pyproject.toml", "[project\n", "not valid TOML"),
        ("pyproject.toml", "tool = 1\n", "not a table"),
        ("pyproject.toml", "[tool.tf-leak-lint]\nselct = []\n", "did you mean `select`?"),
        ("pyproject.toml", "[project]\n".encode("utf-16"), "not UTF-8"),
        ("pyproject.toml", None, "read-only"),
        (HOOKS, "repos:\n  - repo: [\n", "not valid YAML"),
        (HOOKS, "repos: 3\n", "`repos` is not a list"),
        (HOOKS, "- repo: meta\n", "not a mapping"),
        (HOOKS, "\0", "not valid YAML"),
        (HOOKS, None, "read-only"),
        (".gitlab-ci.yml", "a: b: c\n", "not valid YAML"),
        (BASELINE, "{", "not valid JSON"),
    ],
)
def test_a_broken_or_read_only_file_is_named_and_nothing_changes(lab, name, content, cause):
    lab.write(name, content or "# ours\n").chmod(0o644 if content else 0o444)
    before = contents(lab)
    outcome = init(lab, "--ci", "github", "--ci", "gitlab")
    (line,) = outcome.err.splitlines()
    assert (outcome.status, name in line, cause in line) == (2, True, True), line
    assert contents(lab) == before


def test_a_baseline_that_git_would_leave_out_is_pointed_out(lab):
    lab.write(".gitignore", "*.json\n")
    assert f"git ignores {BASELINE}" in init(lab).err


def test_outside_a_repository_there_is_no_hook(lab):
    os.rmdir(".git")
    assert "no git repository" in init(lab).err
    assert lab.sites() == [] and not os.path.exists(HOOKS)


def test_another_tools_git_hook_is_left_alone(project):
    project.git("init")
    script = project.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    assert "is another tool's" in init(project).err
    assert script.read_text() == "#!/bin/sh\n"


def test_the_gitlab_job_fits_the_pipeline_and_fails_on_a_new_finding(lab):
    text = "stages: [build, ship]\nbuild:\n  script: !reference [.setup, script]\n"
    text += ".a: &job {stage: build}\n.b: &job {stage: ship}\nship: *job\n"
    file = lab.write(".gitlab-ci.yml", text)
    init(lab, "--ci", "gitlab")
    job = yaml.safe_load(file.read_text().removeprefix(text))["tf-leak-lint"]
    install, *checks = job["script"]
    assert (job["stage"], install) == ("build", f"pip install 'tf-leak-lint @ git+{URL}@v1'")
    lab.write("serve.py", LEAK)
    assert [lab.run(*check.split()[1:]).status for check in checks] == [0, 1]
    assert len(json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())) == 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_github_job(lab):
    init(lab, "--ci", "github")
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("has_terminal", [True, False])
def test_it_asks_about_ci_only_on_a_terminal(project, has_terminal):
    project.write("train.py", CLEAN)
    pipeline = project.write(".gitlab-ci.yml", "stages: [test]\n")
    ours, theirs = pty.openpty() if has_terminal else os.pipe()[::-1]
    os.write(ours, b"y\n")
    output = theirs if has_terminal else subprocess.DEVNULL
    subprocess.run(
        [*COMMAND, "init", "--no-hook"], stdin=theirs, stdout=output, check=True, timeout=120
    )
    for end in (ours, theirs):
        os.close(end)
    assert ("tf-leak-lint:" in pipeline.read_text()) == has_terminal


def installed_from(record, folder, monkeypatch):
    information = Project(folder / "tf_leak_lint-1.dist-info")
    information.write("METADATA", "Name: tf-leak-lint\nVersion: 1\n")
    if record:
        information.write("direct_url.json", json.dumps(record))
    monkeypatch.setattr(sys, "path", [str(folder), *sys.path])
    return origin.installed()


def test_a_clone_is_named_by_its_remote_once_that_has_the_commit(project, tmp_path, monkeypatch):
    project.git("init")
    project.git("commit", "--allow-empty", "-m", "Start")
    project.git("remote", "add", "origin", URL.replace("//", "//me:token@"))
    commit = project.git("rev-parse", "HEAD").decode().strip()
    record = {"url": project.root.as_uri(), "dir_info": {}}
    assert installed_from(record, tmp_path, monkeypatch) == Origin(str(project.root), commit)
    project.git("update-ref", "refs/remotes/origin/main", commit)
    assert origin.installed() == Origin(URL, commit)


@pytest.mark.parametrize(
    ("record", "requirement"),
    [
        (None, f"=={origin.__version__}"),
        ({"url": "file:///a.whl", "archive_info": {}}, " @ file:///a.whl"),
        ({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "c0"}}, f" @ git+{URL}@c0"),
    ],
)
def test_the_hook_installs_the_copy_that_ran_init(lab, tmp_path, monkeypatch, record, requirement):
    source = installed_from(record, tmp_path, monkeypatch)
    assert source.requirement == f"tf-leak-lint{requirement}"
    lab.run("init")
    assert lab.tool("pre_commit", "validate-config", HOOKS).returncode == 0
    assert (source.revision or requirement) in Path(HOOKS).read_text()


def test_a_short_ssh_address_becomes_one_that_pip_takes():
    assert Origin("git@host:lab/x.git", "c0").requirement.endswith(
        "git+ssh://git@host/lab/x.git@c0"
    )


def test_the_local_hook_is_the_published_one():
    (published,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert hook.DEFINITION.items() <= published.items()


def test_a_version_from_outside_the_project_is_not_written_down(lab):
    os.remove("requirements.txt")
    assert 'tensorflow = "' in init(lab).err
    assert "tensorflow" not in Path("pyproject.toml").read_text()


def test_a_comment_stays_with_the_table_below_it(lab):
    rest = "ignore = []\n\n# About black\n[tool.black]\n"
    file = lab.write("pyproject.toml", f"[tool.tf-leak-lint]\n{rest}")
    init(lab)
    assert file.read_text() == f'[tool.tf-leak-lint]\nbaseline = "{BASELINE}"\n{rest}'


def test_findings_that_a_kept_baseline_lacks_are_counted(lab):
    lab.write(BASELINE, '{"version": 1, "findings": []}')
    assert "It lacks 1 finding" in init(lab).err


def test_a_first_pyproject_beside_a_setup_script_is_pointed_out(lab):
    lab.write("setup.py", "import numpy\n")
    assert "[build-system]" in init(lab).err


def test_with_stages_out_of_sight_the_job_takes_one_that_always_exists(lab):
    file = lab.write(".gitlab-ci.yml", "include: ci/base.yml\n")
    init(lab, "--ci", "gitlab")
    assert yaml.safe_load(file.read_text())["tf-leak-lint"]["stage"] == ".post"


@pytest.mark.parametrize(
    ("default", "is_too_old"),
    [
        ("python3.8", True),
        ("3.9.18", True),
        ("python2", True),
        ("python3", False),
        ("python3.12", False),
        ("3.10.2", False),
    ],
)
def test_the_hook_gets_a_python_that_can_install_it(lab, default, is_too_old):
    file = lab.write(HOOKS, f"default_language_version:\n  python: {default}\nrepos: []\n")
    init(lab)
    assert (
        "language_version" in yaml.safe_load(file.read_text())["repos"][0]["hooks"][0]
    ) == is_too_old
