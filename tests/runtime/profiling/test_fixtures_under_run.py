import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tf_leak_lint._runtime.verification.fixtures import all_fixtures

pytestmark = pytest.mark.tensorflow


def chosen_fixtures():
    """Each rule's first that grows, or all of them if TF_LEAK_LINT_ALL_FIXTURES is set."""
    if os.environ.get("TF_LEAK_LINT_ALL_FIXTURES"):
        return all_fixtures()
    growing = [each for each in all_fixtures() if {"leaks", "retraces"} & set(each.claims)]
    newest_first = sorted(growing, key=lambda each: "2" not in each.runs_on)
    return list({each.rule: each for each in reversed(newest_first)}.values())


each_fixture = pytest.mark.parametrize(
    "fixture", chosen_fixtures(), ids=lambda each: f"{each.rule}/{each.case}"
)


def grows(fixture, runtime):
    claims = fixture.claims_on(runtime.tensorflow)
    return fixture.applies_to(runtime.tensorflow) and bool({"leaks", "retraces"} & set(claims))


@pytest.fixture(scope="module")
def reports(request, runtime, new_workspace):
    """The runs of the selected tests, started together so that two cores share them."""
    programs = []
    for item in request.session.items:
        if item.module is request.module:
            fixture = item.callspec.params["fixture"]
            if "twin" in item.originalname and fixture.applies_to(runtime.tensorflow):
                programs.append(fixture.fixed)
            elif "twin" not in item.originalname and grows(fixture, runtime):
                programs.append(fixture.bad)
    programs, flags = list(dict.fromkeys(programs)), ("--python", runtime.executable)
    with ThreadPoolExecutor(2) as pool:
        runs = [
            (half, pool.submit(new_workspace().run_each, half, "tensorflow", *flags))
            for half in (programs[::2], programs[1::2])
            if half
        ]
    return {path: run.result() for half, run in runs for path in half}


def of_program(items, path):
    return [each for each in items if each["path"].endswith(f"{path.parent.name}/{path.name}")]


@each_fixture
def test_the_top_entry_is_the_marked_line(reports, runtime, fixture):
    if not grows(fixture, runtime):
        pytest.skip("it neither leaks nor retraces on this TensorFlow")
    process, report = reports[fixture.bad]
    assert (process.returncode, report["notes"]) == (0, []), process.stderr
    lines = fixture.bad.read_text().splitlines()
    marked = next(number for number, line in enumerate(lines, 1) if "# expect:" in line)
    entries = of_program(report["entries"], fixture.bad)
    assert entries and entries[0]["fails"] and entries[0]["finding"] is not None, entries
    assert entries[0]["line"] == marked or entries[0]["kind"] == "memory", entries
    finding = report["findings"][entries[0]["finding"]]
    assert (finding["rule"], finding["cause"]["line"]) == (fixture.rule, marked)
    assert finding["status"] == "confirmed"


@each_fixture
def test_nothing_is_reported_on_the_twin(reports, runtime, fixture):
    if not fixture.applies_to(runtime.tensorflow):
        pytest.skip(f"needs {fixture.needs}")
    process, report = reports[fixture.fixed]
    assert (process.returncode, report["notes"]) == (0, []), process.stderr
    assert of_program(report["entries"], fixture.fixed) == []
    findings = of_program(report["findings"], fixture.fixed)
    assert [each for each in findings if each["confidence"] == "high"] == []
