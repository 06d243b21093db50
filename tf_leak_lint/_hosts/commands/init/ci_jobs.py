"""A job for GitHub Actions or GitLab CI that fails on a new finding."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from tf_leak_lint._hosts.commands.init import yaml_text
from tf_leak_lint._hosts.commands.init.changes import Changes
from tf_leak_lint._hosts.commands.init.origin import Origin
from tf_leak_lint._project.paths import relative

FILES = {"github": ".github/workflows/tf-leak-lint.yml", "gitlab": ".gitlab-ci.yml"}
_JOB = "tf-leak-lint"
_PYTHON = "3.12"
_REPORT = "tf-leak-lint-quality.json"


def add(changes: Changes, root: Path, service: str, source: Origin) -> str:
    file = root / FILES[service]
    install = f"pip install {shlex.quote(source.requirement)}"
    with_job = _with_github_job if service == "github" else _with_gitlab_job
    if changes.edit(file, lambda text: with_job(text, install)):
        return f"Added the job to {relative(file)}."
    return f"{relative(file)} already has the job."


def lacking_a_job(root: Path) -> list[str]:
    """The services that the project has files for, none of which names the tool."""
    files = {"github": root.glob(".github/workflows/*.y*ml"), "gitlab": root.glob(FILES["gitlab"])}
    texts = {name: [file.read_bytes() for file in found] for name, found in files.items()}
    return [name for name, own in texts.items() if own and _JOB.encode() not in b"".join(own)]


def _with_github_job(text: str, install: str) -> str:
    if yaml_text.load(text):
        return text
    steps = [
        {"uses": "actions/checkout@v5"},
        {"uses": "actions/setup-python@v6", "with": {"python-version": _PYTHON}},
        {"run": install},
        {"run": "tf-leak-lint check --format github"},
    ]
    workflow = {
        "name": _JOB,
        "on": ["push", "pull_request"],
        "permissions": {"contents": "read"},
        "jobs": {_JOB: {"runs-on": "ubuntu-latest", "steps": steps}},
    }
    return text + yaml_text.dump(workflow)


def _with_gitlab_job(text: str, install: str) -> str:
    pipeline = yaml_text.load(text)
    if _JOB in pipeline:
        return text
    job = {
        "stage": _gitlab_stage(pipeline),
        "image": f"python:{_PYTHON}",
        "needs": [],
        # The project's defaults for these are written for another image.
        "before_script": [],
        "after_script": [],
        "services": [],
        "script": [
            install,
            # The report goes to a file, so a second run, from the cache, fills the job's log.
            f"tf-leak-lint check --format gitlab --output-file {_REPORT} --exit-zero",
            "tf-leak-lint check",
        ],
        "artifacts": {"when": "always", "reports": {"codequality": _REPORT}},
    }
    return yaml_text.with_key(text, _JOB, job)


def _gitlab_stage(pipeline: dict[Any, Any]) -> object:
    """One that exists, or GitLab would refuse the whole pipeline."""
    stages = pipeline.get("stages")
    if isinstance(stages, list) and stages:
        return "test" if "test" in stages else stages[0]
    # An included file may name the stages. `.post` always exists, and `needs` starts it at once.
    return ".post" if "include" in pipeline else "test"
