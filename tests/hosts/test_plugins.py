import os

import pytest

from tests.hosts.linters import command, flake8, pylint
from tests.scratch import AGENT, CLEAN, HEADER, LEAK, TRAIN
from tests.source.test_document import SAVED
from tf_leak_lint._hosts.pylint_checker import message_id
from tf_leak_lint._rules.registry import all_rules

in_both = pytest.mark.parametrize("host", [flake8, pylint])


@in_both
def test_files_as_people_save_them_give_the_commands_findings(project, host):
    # The hosts refuse syntax newer than their Python, and pylint on 3.13 refuses bare CRs.
    refused = ["newer-syntax", "cr"] if host is pylint else ["newer-syntax"]
    forms = [form for form in SAVED if form not in refused]
    names = [project.write(f"my 模型/{form}.py", SAVED[form]) for form in forms]
    assert host(project, *names) == command(project)
    assert len(command(project)) == len(forms)


@in_both
def test_settings_and_suppressions_hold(project, host):
    project.configure(
        'exclude = ["old.py"]\nextend-select = ["TFL002"]\nper-file-ignores = {"lab.py" = ["TFL"]}'
    )
    project.write("old.py", LEAK)
    project.write("lab.py", LEAK)
    project.write("ours.py", LEAK.rstrip() + "  # tf-leak-lint: ignore[predict-in-loop]\n")
    project.write("later_line.py", LEAK.replace("(state)", "(\nstate)  # noqa: TFL203"))
    project.write("stale.py", CLEAN.rstrip() + "  # noqa: TFL203\n")
    project.write("agent.py", AGENT.rstrip() + "  # noqa: TFL203\n")
    project.write("train.py", TRAIN)
    found = host(project, *project.root.glob("*.py"))
    assert [(row.path, row.code) for row in found] == [("stale.py", "TFL002")]


@pytest.mark.parametrize(
    ("host", "arguments"),
    [(flake8, ["--stdin-display-name=train.py", "-"]), (pylint, ["--from-stdin", "train.py"])],
)
def test_the_buffer_is_checked_and_its_imports_come_from_the_disk(project, host, arguments):
    project.write("agent.py", AGENT)
    project.write("train.py", CLEAN)
    (found,) = host(project, *arguments, stdin=TRAIN)
    assert found[:4] == ("train.py", 6, 5, "TFL203")


@in_both
def test_a_wrong_setting_is_a_finding(project, host):
    project.configure("selct = []")
    (found,) = host(project, project.write("train.py", LEAK))
    assert found.code == "TFL001"
    assert "did you mean `select`?" in found.text


@in_both
def test_syntax_errors_are_left_to_the_host(project, host):
    assert host(project, project.write("train.py", LEAK + "def (:\n")) == []


@in_both
def test_a_fault_of_ours_is_told_and_ends_no_run(project, host, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from tf_leak_lint._checking.linter import Linter\n"
        "report = Linter.report\n"
        "Linter.report = lambda self, path: {}[1] if path.name == 'a.py' else report(self, path)\n"
    )
    files = [project.write(name, LEAK) for name in ("a.py", "b.py")]
    fault, leak = host(project, *files, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (fault.code, leak.code) == ("TFL001", "TFL203")
    assert "internal error in tf-leak-lint (KeyError" in fault.text


@in_both
def test_an_import_that_would_crash_the_parser_ends_no_run(project, host):
    project.write("generated.py", HEADER + "table = " + "[" * 20_000 + "]" * 20_000)
    source = LEAK.replace("\n\n", "\nfrom generated import table\n") + "    table.update()\n"
    assert [row.code for row in host(project, project.write("train.py", source))] == ["TFL203"]


def test_pylints_own_comments_work(project):
    project.write("by_name.py", LEAK.rstrip() + "  # pylint: disable=predict-in-loop\n")
    project.write("by_id.py", "# pylint: disable=W6823\n" + LEAK)
    project.write("other.py", "# pylint: disable=fit-in-loop\n" + LEAK)
    assert [row.path for row in pylint(project, *project.root.glob("*.py"))] == ["other.py"]


def test_pylints_comments_work_on_a_cause_in_another_file(project):
    disable = "# pylint: disable"
    agents = {
        "line": f"{AGENT.rstrip()}  {disable}=predict-in-loop\n",
        "block": AGENT.replace("state):", f"state):\n        {disable}=W6823"),
        "next": AGENT.replace("state):", f"state):\n        {disable}-next=predict-in-loop"),
        "other_rule": f"{AGENT.rstrip()}  {disable}=fit-in-loop\n",
        "other_block": AGENT.replace("(self):", f"(self):  {disable}=predict-in-loop"),
    }
    for name, agent in agents.items():
        project.write(f"{name}.py", agent)
        project.write(f"train_{name}.py", TRAIN.replace("from agent", f"from {name}"))
    found = pylint(project, "--enable=useless-suppression", *project.root.glob("*.py"))
    assert [(row.path, row.code) for row in found] == [
        ("other_block.py", "I0021"),
        ("other_rule.py", "I0021"),
        ("train_other_block.py", "TFL203"),
        ("train_other_rule.py", "TFL203"),
    ]


def test_flake8s_disable_noqa_lifts_noqa_everywhere_and_leaves_our_comment(project):
    project.write("own.py", LEAK.rstrip() + "  # noqa: TFL203\n")
    project.write("ours.py", LEAK.rstrip() + "  # tf-leak-lint: ignore[TFL203]\n")
    project.write("agent.py", AGENT.rstrip() + "  # noqa\n")
    project.write("train.py", TRAIN)
    assert [row.path for row in flake8(project, "--disable-noqa")] == ["own.py", "train.py"]


def test_every_rule_has_a_message_id_of_its_own():
    assert len({message_id(rule.code) for rule in all_rules()}) == len(all_rules())


def test_flake8_cannot_switch_on_the_opt_in_rule(project):
    project.write("stale.py", CLEAN.rstrip() + "  # noqa: TFL203\n")
    assert flake8(project, "--select=TFL002") == []
