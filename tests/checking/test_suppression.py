import pytest

from tests import built_reports
from tests.scratch import AGENT, CLEAN, HEADER, LEAK, TRAIN, notebook

UNUSED = ("--extend-select", "TFL002")


def commented(program, comment):
    return f"{program.rstrip()}  {comment}\n"


@pytest.mark.parametrize(
    "comment",
    [
        "# noqa: TFL203",
        "# NOQA:E501,TFL203 because",
        "# noqa: TFL2",
        "# noqa",
        "# type: ignore  # noqa: TFL203",
        "# tf-leak-lint: ignore[predict-in-loop]",
        "# tf-leak-lint: ignore[fit-in-loop, TFL203] one frame a second",
        "# tf-leak-lint: ignore",
        "# tf-leak-lint: ignore[ALL]",
        "# tf-leak-lint: ignore  # type: ignore[attr-defined]",
        "# tf-leak-lint: ignore since it runs once a minute",
        "# tf-leak-lint: ignore -- a one-off",
    ],
)
def test_a_comment_silences_its_rule(project, comment):
    project.write("train.py", commented(LEAK, comment))
    assert project.sites() == []


@pytest.mark.parametrize(
    "ending",
    [
        "# noqa: E501",
        "# noqa: TFL204",
        "# tf-leak-lint: ignore[fit-in-loop]",
        "# tf-leak-lint finds this",
        "; note = '# noqa: TFL203'",
        "; note = '''it's \\''' # noqa: TFL203'''",
        "\n    # noqa: TFL203",
    ],
)
def test_other_rules_strings_and_other_lines_silence_nothing(project, ending):
    project.write("train.py", commented(LEAK, ending))
    assert project.sites() == [("train.py", 6, "TFL203")]
    assert "suppression" not in project.run().err


@pytest.mark.parametrize(
    "comment",
    [
        "# tf-leak-lint: ignore TFL402",
        "# tf-leak-lint: ignore=TFL402",
        "# tf-leak-lint: ignore: TFL203",
        "# tf-leak-lint: ignore(fit-in-loop)",
        "# tf-leak-lint: ignore fit-in-loop",
        "# tf-leak-lint: ignore the fit-in-loop rule",
        "# tf-leak-lint: ignore predict",
        "# tf-leak-lint: ignore[TFL203",
        "# tf-leak-lint: ignore[ ]",
        "# tf-leak-lint: ignored",
        "# tf-leak-lint: disable=TFL203",
        "# tf-leak-lint ignore[TFL203]",
        "# tf_leak_lint: ignore[TFL203]",
    ],
)
def test_a_malformed_comment_silences_nothing_and_says_so(project, comment):
    project.write("train.py", commented(LEAK, comment))
    complaint = "the suppression at train.py:6 is malformed"
    leak, unused = project.findings(*UNUSED)
    assert (leak["code"], complaint in leak["help"]) == ("TFL203", True)
    assert (unused["code"], "is malformed" in unused["message"]) == ("TFL002", True)
    assert f"warning: {complaint}" in project.run("--format=concise").err


def test_a_misspelt_rule_is_pointed_out_on_the_finding(project):
    project.write("train.py", commented(LEAK, "# tf-leak-lint: ignore[predict_in_loop]"))
    assert project.findings()[0]["help"].endswith("did you mean `predict-in-loop`?")


@pytest.mark.parametrize(
    ("name", "line", "comment", "codes"),
    [
        ("train.py", 1, "# noqa: TFL203", []),
        ("train.py", 1, "# tf-leak-lint: ignore", []),
        ("agent.py", 3, "# tf-leak-lint: ignore[predict-in-loop]", []),
        ("net.py", 4, "# noqa", []),
        ("train.py", 1, "# noqa", ["TFL203"]),
        ("agent.py", 2, "# noqa: TFL203", ["TFL002", "TFL203"]),
    ],
)
def test_a_comment_of_ours_works_on_the_whole_path(
    project, monkeypatch, name, line, comment, codes
):
    project.write(name, built_reports.commented(line, comment))
    found = built_reports.diagnosis("train.py:1", "train.py:2", "agent.py:3", "net.py:4")
    built_reports.engine_reports(monkeypatch, found)
    with open("train.py", "a") as train:
        train.write("import agent, net\n")
    assert [code for _, _, code in project.sites(*UNUSED)] == codes


@pytest.mark.parametrize("line", range(4))
def test_any_line_of_the_statement_will_do(project, line):
    statement = ["    values = (", "        model.predict(", "            observe())", "    )"]
    statement[line] += "  # noqa: TFL203"
    project.write("train.py", HEADER + "while True:\n" + "\n".join(statement))
    assert project.sites() == []


def test_a_comment_on_the_cause_silences_the_importer_and_counts_as_used(project):
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    assert project.sites() == [("train.py", 6, "TFL203")]
    project.write("agent.py", commented(AGENT, "# noqa: TFL203"))
    assert project.sites(*UNUSED) == project.sites(*UNUSED, "agent.py") == []
    project.write("train.py", "import agent\n")
    assert project.sites(*UNUSED) == [("agent.py", 9, "TFL002")]


def test_a_comment_holds_only_in_its_own_cell(project):
    project.write("a.ipynb", notebook(LEAK, "\n" * 5 + "x = 1  # noqa: TFL203"))
    found = [(finding["cell"], finding["code"]) for finding in project.findings(*UNUSED)]
    assert found == [(1, "TFL203"), (2, "TFL002")]


def test_unused_suppressions_are_reported_only_on_request(project):
    project.write("train.py", commented(CLEAN, "# noqa: TFL203"))
    assert project.sites() == project.sites("--select", "TFL") == []
    assert project.sites(*UNUSED) == project.sites("--select", "ALL") == [("train.py", 6, "TFL002")]


@pytest.mark.parametrize(
    ("comment", "messages"),
    [
        ("# noqa: TFL203, E501, TFL204", ["the suppression of `TFL204` silences nothing"]),
        ("# noqa: TFL203, TFL204, TFL002", []),
        (
            "# tf-leak-lint: ignore[TFL203, fit-in-lop]",
            ["the suppression names an unknown rule `fit-in-lop`; did you mean `fit-in-loop`?"],
        ),
    ],
)
def test_each_unused_name_in_a_comment_is_reported(project, comment, messages):
    project.write("train.py", commented(LEAK, comment))
    assert [finding["message"] for finding in project.findings(*UNUSED)] == messages


def test_a_bare_noqa_may_be_for_another_tool_but_ours_is_not(project):
    project.write("train.py", "a = 1  # noqa\nb = 2  # tf-leak-lint: ignore\n")
    assert project.sites(*UNUSED) == [("train.py", 2, "TFL002")]


def test_a_suppression_of_an_ignored_rule_is_still_in_use(project):
    project.write("train.py", commented(LEAK, "# noqa: TFL203"))
    assert project.sites("--select", "TFL002") == []
