import os

import pytest

from tests.hosts.editor import editor_in
from tests.hosts.linters import command, flake8, pylint
from tests.scratch import AGENT, TRAIN, notebook

# No version is named here. tests/evidence checks these on each version that was recorded.
ONLY_ON_SOME_VERSIONS = {
    "ignored-learning-rate/keyword_bad.py",
    "model-in-loop/cleared_bad.py",
}


@pytest.mark.asyncio
async def test_every_host_gives_the_same_findings_on_every_fixture(project, fixtures):
    project.configure('fail-on = "info"')  # the fixtures are short, so some costs are small
    expected = command(project)
    bad = {name for name in fixtures if "_bad" in name}
    assert {row.path for row in expected} == bad - ONLY_ON_SOME_VERSIONS

    assert flake8(project, "--jobs=2") == expected
    assert pylint(project, "--jobs=2", *fixtures) == expected

    texts = {name: (project.root / name).read_text() for name in fixtures}
    async with editor_in(project) as editor:
        in_editor = [
            (name, found.range.start.line + 1, found.range.start.character + 1, found.code)
            for name in fixtures
            for found in await editor.open(name, texts[name])
        ]
    assert sorted(in_editor) == [row[:4] for row in expected]

    books = [project.write(f"{name}.ipynb", notebook("!ls", texts[name])) for name in fixtures]
    in_notebooks = [
        (found["path"].removesuffix(".ipynb"), found["line"], found["column"], found["code"])
        for found in project.findings(*map(str, books))
        if found["cell"] == 2
    ]
    assert sorted(in_notebooks) == [row[:4] for row in expected]


def test_the_hook_gives_the_commands_findings_and_sees_across_files(
    project, fixtures, release, tmp_path
):
    project.git("init")
    project.configure('exclude = ["old.py"]')
    project.write("lab/train.py", TRAIN)
    project.git("add", "lab")
    project.git("commit", "-m", "Add the loop")
    project.write("lab/agent.py", AGENT)
    project.write("lab/old.py", TRAIN)
    project.write("lab/study.ipynb", notebook(TRAIN))
    project.git("add", ".")
    assert b"lab/train.py" not in project.git("diff", "--cached", "--name-only")

    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    done = project.tool("pre_commit", "try-repo", str(release), "tf-leak-lint", env=environment)

    assert done.returncode == 1, done.stdout
    report = project.run().out
    assert report.strip() in done.stdout
    assert "driven from: lab/study.ipynb:cell 1:6, lab/train.py:6\n" in report
