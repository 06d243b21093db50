"""Programs are fixed, and run before and after. Those called traps tempt a wrong fix."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.fixes.programs import PROGRAMS, agree, files_of, run_all, tensorflow_version
from tests.scratch import Project
from tf_leak_lint._fixes.remedies import _REPAIRS

VERSION = tensorflow_version()
GIVES_A_REASON = re.compile("but first see to this: |if that does no harm here|Do it by hand: ")


class Fixed(NamedTuple):
    original: Path
    copy: Path
    before: list
    after: list

    @property
    def is_changed(self):
        return files_of(self.original.parent) != files_of(self.copy.parent)


def codes(findings):
    return {finding["code"] for finding in findings}


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("programs"))
    folders = {}
    for number, (name, files) in enumerate(PROGRAMS.items()):
        kind = "wrong" if name.startswith("correct_") else "slow"
        folders[name] = f"old/{number}", f"{kind}/{number}"
        pin = f'[tool.tf-leak-lint]\ntensorflow = "{VERSION}"\n'
        for folder in folders[name]:
            for file, code in {**files, "pyproject.toml": pin}.items():
                project.write(f"{folder}/{file}", code)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.root)
        before = project.findings("slow", "wrong")
        assert project.run("--fix", "--unsafe-fixes", "slow").status == 1
        assert project.run("--fix", "--correcting-fixes", "wrong").status == 1
        after = project.findings("slow", "wrong")

    def within(folder, findings):
        return [finding for finding in findings if finding["path"].startswith(f"{folder}/")]

    return {
        name: Fixed(
            project.root / old / "main.py",
            project.root / new / "main.py",
            within(new, before),
            within(new, after),
        )
        for name, (old, new) in folders.items()
    }


@pytest.fixture(scope="module")
def outputs(fixed, tmp_path_factory):
    changed = [path for each in fixed.values() if each.is_changed for path in each[:2]]
    return run_all(changed, tmp_path_factory.mktemp("outputs"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_fix_brings_no_finding_and_some_must_mend_all(name, fixed):
    program = fixed[name]
    assert program.before
    assert codes(program.after) <= codes(program.before)
    assert not program.after or not ("mended" in name or name.startswith("must_fix"))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name.startswith("left_alone")])
def test_a_program_that_a_fix_would_break_is_left_alone(name, fixed):
    assert not fixed[name].is_changed


@pytest.mark.parametrize("name", [name for name in PROGRAMS if "for a trial" in name])
def test_what_only_a_run_can_tell_is_left_to_a_trial(name, fixed):
    assert not fixed[name].is_changed
    assert all("trial can tell" in finding["help"] for finding in fixed[name].after)


def test_a_finding_with_no_fix_says_why(fixed):
    left = [
        f for each in fixed.values() for f in each.after if f["code"] in _REPAIRS and not f["fix"]
    ]
    silent = {f["path"]: f["help"] for f in left if not GIVES_A_REASON.search(f["help"])}
    # Its reason lies in another script, so only `--fix` can give it.
    other_script = fixed["second_script_gives_more_rows"].after
    assert silent == {f["path"]: f["help"] for f in other_script}


@pytest.mark.tensorflow
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_is_left_alone_or_prints_what_it_should(name, fixed, outputs):
    program = fixed[name]
    if program.is_changed:
        old, new = outputs[program.original], outputs[program.copy]
        assert "line" in old, old["error"]
        assert "line" in new, new["error"]
        corrected = re.findall("(?m)^# corrected: (.*)", program.original.read_text())
        assert bool(corrected) == name.startswith("correct_")
        assert agree([*corrected, old["line"]][0], new["line"])
