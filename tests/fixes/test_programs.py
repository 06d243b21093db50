"""Programs are fixed, and run before and after. Those called traps tempt a wrong fix."""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.fixes.programs import PROGRAMS, agree, run_all, tensorflow_version
from tests.scratch import Project


class Fixed(NamedTuple):
    original: Path
    copy: Path
    before: set
    after: set

    @property
    def is_changed(self):
        return self.original.read_text() != self.copy.read_text()


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("programs"))
    project.write("requirements.txt", f"tensorflow=={tensorflow_version()}\n")
    paths = {
        name: [project.write(f"{side}/{number}/main.py", code) for side in ("old", "new")]
        for number, (name, code) in enumerate(PROGRAMS.items())
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.root)
        before = project.sites("new")
        assert project.run("--fix", "--unsafe-fixes", "new").status == 1
        after = project.sites("new")

    def codes(sites, path):
        return {code for file, _, code in sites if project.root / file == path}

    return {n: Fixed(a, b, codes(before, b), codes(after, b)) for n, (a, b) in paths.items()}


@pytest.fixture(scope="module")
def outputs(fixed, tmp_path_factory):
    changed = [path for each in fixed.values() if each.is_changed for path in each[:2]]
    return run_all(changed, tmp_path_factory.mktemp("outputs"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_fix_brings_no_finding_and_some_must_mend_all(name, fixed):
    program = fixed[name]
    assert program.before
    assert program.after <= program.before
    assert not program.after or not ("mended" in name or name.startswith("must_fix"))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name.startswith("left_alone")])
def test_a_program_that_a_fix_would_break_is_left_alone(name, fixed):
    assert not fixed[name].is_changed


@pytest.mark.tensorflow
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_is_left_alone_or_prints_what_it_did(name, fixed, outputs):
    program = fixed[name]
    if program.is_changed:
        old, new = outputs[program.original], outputs[program.copy]
        assert "line" in old, old["error"]
        assert "line" in new, new["error"]
        assert agree(old["line"], new["line"])
