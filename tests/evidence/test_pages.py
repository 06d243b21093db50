import pytest

from scripts import write_rule_pages
from tf_leak_lint._evidence.figures import size
from tf_leak_lint._evidence.record import recorded
from tf_leak_lint._hosts.rule_pages import rule_page
from tf_leak_lint._rules.registry import all_rules

STALE = "run scripts/write_rule_pages.py"
RULES = {rule.name: rule for rule in all_rules()}


def test_the_pages_are_not_stale():
    on_disk = {path.name: path.read_text("utf-8") for path in write_rule_pages.FOLDER.glob("*.md")}
    assert on_disk == write_rule_pages.pages(), STALE


@pytest.mark.parametrize(
    "rule", [rule for rule in all_rules() if write_rule_pages.plotted(rule)], ids=lambda r: r.name
)
def test_a_plot_shows_the_present_evidence(rule):
    plot = write_rule_pages.FOLDER / "plots" / f"{rule.name}.svg"
    assert write_rule_pages.is_current(plot, write_rule_pages.plotted(rule)), STALE


def test_a_plot_leaves_out_no_runtime_of_its_example():
    for rule in all_rules():
        if plotted := write_rule_pages.plotted(rule):
            results = recorded().of_rule(rule.name)
            assert plotted == [each for each in results if each.case == plotted[0].case]


def test_a_page_gives_the_example_the_cure_and_the_figures_with_their_runtime():
    page = rule_page(RULES["predict-in-loop"])
    example, _, rest = page.partition("## Use instead")
    assert "model.predict(state" in example and "# expect" not in page
    assert "tf.function(model)" in rest
    result = next(each for each in recorded().of_rule("predict-in-loop") if each.runtime == "2.12")
    row = next(line for line in rest.splitlines() if line.startswith("| TF 2.12"))
    assert "leaks" in row and size(result.bad["growth_kib"]) in row
    assert "Severity: error on TF 2.10 and 2.12, otherwise warning." in rest


def test_a_rule_about_the_file_has_no_measurements():
    page = rule_page(RULES["unreadable-file"])
    assert "## Use instead" in page and "## Measurements" not in page
