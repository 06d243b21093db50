import shutil

import pytest

from scripts.record_evidence import is_recorded
from tf_leak_lint import check_paths
from tf_leak_lint._evidence.record import GRAVE, recorded, runtime_named
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._runtime.verification.fixtures import all_fixtures, shipped_folder

RULES = [rule.name for rule in all_rules() if rule.query]
each_fixture = pytest.mark.parametrize(
    "fixture", all_fixtures(), ids=lambda each: f"{each.rule}/{each.case}"
)


def results_of(fixture):
    return [result for result in recorded().of_rule(fixture.rule) if result.case == fixture.case]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_has_a_fixture_whose_claim_was_measured(rule):
    fixtures = [fixture for fixture in all_fixtures() if fixture.rule == rule]
    assert fixtures, f"add fixtures/{rule}/"
    claims = [each.claims_on(result.ran_on) for each in fixtures for result in results_of(each)]
    assert any(claims), f"run scripts/record_evidence.py {rule}"


def test_every_program_belongs_to_a_fixture_of_a_rule():
    claimed = {path for fixture in all_fixtures() for path in (fixture.bad, fixture.fixed)}
    assert set(shipped_folder().glob("*/*.py")) == claimed
    assert {fixture.rule for fixture in all_fixtures()} == set(RULES)


@pytest.mark.parametrize("rule", RULES)
def test_a_form_has_one_result_on_a_runtime(rule):
    forms = [(result.condition, result.runtime) for result in recorded().of_rule(rule)]
    assert len(forms) == len(set(forms)), "give each fixture its `condition`"


@each_fixture
def test_the_evidence_bears_out_the_claims_on_every_runtime(fixture):
    runtimes = [name for name in recorded().runtimes if fixture.applies_to(runtime_named(name))]
    assert [result.runtime for result in results_of(fixture)] == runtimes
    for result in results_of(fixture):
        assert is_recorded(fixture, result.runtime), "run scripts/record_evidence.py"
        claims, effects = set(fixture.claims_on(result.ran_on)), set(result.effects)
        assert claims <= effects and effects.intersection(GRAVE) <= claims, result.runtime
        assert result.condition == fixture.condition


def findings_on(runtime, program, folder):
    settings = "".join(f'{key} = "{value}"\n' for key, value in runtime._asdict().items() if value)
    (folder / "pyproject.toml").write_text(f"[tool.tf-leak-lint]\n{settings}")
    found = check_paths(shutil.copy(program, folder))
    return [(finding.rule, finding.cause.line) for finding in found]


def marked(fixture):
    lines = enumerate(fixture.bad.read_text().splitlines(), 1)
    return [(fixture.rule, n) for n, line in lines if line.endswith(f"# expect: {fixture.rule}")]


@each_fixture
def test_the_linter_flags_the_marked_line_where_it_is_claimed(fixture, tmp_path):
    assert marked(fixture) or "not reported" in fixture.note
    for result in results_of(fixture):
        claims = fixture.claims_on(result.ran_on)
        if "wrong" in claims if fixture.answer else claims:
            found = findings_on(result.ran_on, fixture.bad, tmp_path)
            assert found == marked(fixture), result.runtime


@each_fixture
def test_the_linter_is_silent_where_the_fault_does_not_hold(fixture, tmp_path):
    for result in results_of(fixture):
        follows_the_record = fixture.answer or not result.ran_on.on_tensorflow
        if follows_the_record and not fixture.claims_on(result.ran_on):
            assert findings_on(result.ran_on, fixture.bad, tmp_path) == [], result.runtime
        assert findings_on(result.ran_on, fixture.fixed, tmp_path) == [], result.runtime
