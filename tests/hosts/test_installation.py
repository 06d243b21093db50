"""The product as users get it: outside the checkout, and without TensorFlow."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
import yaml

from tests.scratch import LEAK, ROOT


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works_with_no_extras(project, release, tmp_path, origin):
    if origin == "wheel":  # by way of the source distribution
        built = run(sys.executable, "-m", "build", "--outdir", tmp_path, release)
        assert built.returncode == 0, built.stdout + built.stderr
        judged = run(sys.executable, "-m", "twine", "check", "--strict", *tmp_path.glob("tf_*"))
        assert judged.stdout.count("PASSED") == 2, judged.stdout + judged.stderr
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{release.as_uri()}"
    venv.create(tmp_path / "env", symlinks=True)
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/tf-leak-lint"
    installed = run(sys.executable, "-m", "pip", "--python", python, "install", requirement)
    assert installed.returncode == 0, installed.stderr
    assert run(python, "-c", "import tensorflow").returncode == 1

    project.write("train.py", LEAK)
    checked = run(command)
    assert (checked.returncode, checked.stdout) == (1, project.run("--no-cache").out)
    assert run(command, "explain", "TFL203").stdout == project.run("explain", "TFL203").out
    refused = run(command, "lsp")
    assert (refused.returncode, "`lsp` extra" in refused.stderr) == (2, True)
    assert run(command, "init").returncode == run(command).returncode == 0
    (hook,) = yaml.safe_load((project.root / ".pre-commit-config.yaml").read_text())["repos"]
    assert (release.as_uri() if origin == "git" else requirement.as_uri()) in str(hook)
    assert len(list(tmp_path.glob("env/**/tf_leak_lint/py.typed"))) > 0


def action_steps():
    return yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]


def test_the_actions_steps_annotate_and_fail_the_job(project, release, tmp_path):
    project.write("my lab/train.py", LEAK)
    project.write("$(other).py", LEAK)
    project.write("unnamed.py", LEAK)
    inputs = {
        "${{ inputs.paths }}": "my lab\n$(other).py\n",
        "${{ inputs.args }}": "--select TFL203\n--exclude *.ipynb",
    }
    runner = os.environ | {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(release),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }
    install, check = (
        run(
            *["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            env=runner | {name: inputs[value] for name, value in step.get("env", {}).items()},
        )
        for step in action_steps()
    )
    assert install.returncode == 0, install.stderr
    assert check.returncode == 1, check.stderr
    assert check.stdout == project.run("--format", "github", "my lab", "$(other).py").out


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_action_and_the_documented_workflows(project):
    manual = (ROOT / "docs" / "integrations.md").read_text()
    blocks = [block.partition("```")[0] for block in manual.split("```yaml\n")[1:]]
    workflows = [block for block in blocks if "runs-on" in block]
    assert workflows
    project.write("tools/tf-leak-lint/action.yml", (ROOT / "action.yml").read_text())
    for index, workflow in enumerate(workflows):
        project.write(f".github/workflows/{index}.yml", workflow)
    # actionlint reads only the metadata of an action, so its scripts go into a workflow too.
    inputs = {name: {"type": "string"} for name in ("paths", "args")}
    job = {"runs-on": "ubuntu-latest", "steps": action_steps()}
    inlined = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"inlined": job}}
    project.write(".github/workflows/inlined.yml", yaml.safe_dump(inlined))
    done = run("actionlint")
    assert done.returncode == 0, done.stdout + done.stderr
