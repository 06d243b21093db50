"""The code that a help text names is written out in a program, which is linted and run.

That is the fixed twin of the rule's fixture, which `verify` runs, or a sample here.
"""

import re

import pytest

from tests.fixes.programs import PRELUDE, SAMPLES, run_all, sections
from tests.scratch import ROOT

PAIRS = {
    title: [PRELUDE + code for code in text.split("---\n")]
    for title, text in sections(SAMPLES.parent / "advice" / "followed.txt").items()
}


def rule_of(title):
    return title.partition(":")[0]


def code_missing_from(program, help_text):
    advice = re.split(", but first see to|, if that does no harm|. Do it by hand", help_text)[0]
    spans = re.findall("`([^`]*)`", advice)
    return [span for span in spans if re.sub(r"\((\.\.\.)?\)", "(", span) not in program]


@pytest.mark.parametrize("title", PAIRS)
def test_a_sample_writes_what_the_help_names_and_is_rid_of_the_finding(title, project):
    faulty, followed = PAIRS[title]
    project.write("faulty.py", faulty)
    project.write("followed.py", followed)
    found = [f for f in project.findings("--confidence", "low") if f["rule"] == rule_of(title)]
    assert [finding["path"] for finding in found] == ["faulty.py"]
    assert code_missing_from(followed, found[0]["help"]) == []


def test_all_code_in_the_help_of_a_fixture_is_in_a_program_that_runs(project):
    for path in ROOT.glob("fixtures/*/*_bad.py"):
        project.write(f"{path.parent.name}/{path.name}", path.read_text())
    missing = {}
    findings = project.findings("--confidence", "low")
    for finding in findings:
        rule = finding["rule"]
        programs = [path.read_text() for path in ROOT.glob(f"fixtures/{rule}/*_fixed.py")]
        programs += [followed for title, (_, followed) in PAIRS.items() if rule_of(title) == rule]
        if spans := code_missing_from("".join(programs), finding["help"]):
            missing[finding["path"]] = spans
    assert findings
    assert missing == {}


@pytest.mark.tensorflow
def test_the_samples_do_what_the_help_promises(project):
    paths = [
        project.write(f"{number}/main.py", followed + "print('done')\n")
        for number, (_, followed) in enumerate(PAIRS.values())
    ]
    results = dict(zip(PAIRS, run_all(paths, project.root).values(), strict=True))
    assert {title: each["error"] for title, each in results.items() if "error" in each} == {}
