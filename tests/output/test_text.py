import re

import pytest

from tests.built_reports import UNSHOWN, diagnosis, engine_reports
from tests.scratch import AGENT, HEADER, LEAK, TRAIN, notebook
from tf_leak_lint._output.formats import FORMATS


def test_full_shows_the_source_the_path_from_the_loop_and_the_advice(project):
    project.write("train.py", LEAK)
    (found,) = project.findings()
    lines = project.run().out.splitlines()
    assert lines[:5] == [
        f"{found['severity']}[TFL203] predict-in-loop: {found['message']}",
        " --> train.py:6:14",
        "  |",
        "6 |     values = model.predict(state)",
        "  |              ^^^^^^^^^^^^^^^^^^^^",
    ]
    assert lines[5].startswith("  = repeats: train.py:4 ")
    assert lines[-5:-3] == [f"  = help: {found['help']}", ""]
    assert lines[-3:] == ["By rule:", "  TFL203 predict-in-loop  1 finding", ""]


def test_full_shows_a_cause_once_with_the_places_that_drive_it(project, monkeypatch):
    engine_reports(
        monkeypatch,
        diagnosis("a.py:1", "a.py:2", "net.py:5", heat=10, severity="error"),
        diagnosis("b.py:3", "b.py:4", "net.py:5", heat=1000),
        diagnosis("net.py:1", "net.py:5"),
    )
    assert project.run().out.splitlines() == [
        "error[TFL203] predict-in-loop: it is costly",
        " --> net.py:5:1",
        "  |",
        "5 | step_5()",
        "  | ^^^^^^^^",
        "  = repeats: b.py:3 `step_3()` -> b.py:4 `step_4()`",
        "  = driven from: b.py:4, a.py:2, net.py:1",
        "  = help: do less",
        "",
        "By rule:",
        "  TFL203 predict-in-loop  3 findings, 1 cause",
        "",
    ]
    assert [site[:2] for site in project.sites()] == [("a.py", 2), ("b.py", 4), ("net.py", 5)]


def test_many_drivers_have_a_line_each(project, monkeypatch):
    names = [f"experiments/attempt_{number}.py" for number in range(4)]
    engine_reports(monkeypatch, *(diagnosis(f"{name}:1", "net.py:5") for name in names))
    assert project.run().out.splitlines()[6:10] == [
        f"  = driven from: {names[0]}:1",
        *(f"                 {name}:1" for name in names[1:]),
    ]


def test_full_puts_wrong_results_then_leaks_then_time_and_the_hottest_first(project, monkeypatch):
    engine_reports(
        monkeypatch,
        diagnosis("a.py:1", code="TFL401", consequence="time", heat=100),
        diagnosis("a.py:2", code="TFL401", consequence="time", heat=1e6),
        diagnosis("a.py:3", code="TFL302", consequence="leak", heat=1e6, missing_link=UNSHOWN),
        diagnosis("a.py:4", code="TFL302", consequence="leak", heat=100),
        diagnosis("a.py:5", code="TFL105", consequence="wrong"),
    )
    out = project.run("--confidence=low").out
    assert re.findall(r"--> a\.py:(\d)", out) == list("54321")
    assert out.splitlines()[-4:-1] == [
        "  TFL105 stale-capture     1 finding",
        "  TFL302 graph-op-in-loop  2 findings",
        "  TFL401 eager-model-call  2 findings",
    ]
    concise = project.run("--confidence=low", "--format=concise").out
    assert re.findall(r"a\.py:(\d)", concise) == list("12345")


def test_a_long_path_has_one_step_a_line(project):
    folder = "experiments/second_attempt"
    project.write(f"{folder}/train.py", TRAIN)
    project.write(f"{folder}/agent.py", AGENT)
    assert project.run().out.splitlines()[5:7] == [
        f"  = repeats: {folder}/train.py:4 `while True`",
        f"          -> {folder}/train.py:6 `agent.answer(state)`",
    ]


def test_carets_line_up_under_tabs_and_wide_characters(project):
    project.write("train.py", HEADER + "while True:\n\t状态 = model.predict(observe())\n")
    assert project.run().out.splitlines()[3:5] == [
        "5 |     状态 = model.predict(observe())",
        "  |            ^^^^^^^^^^^^^^^^^^^^^^^^",
    ]


def test_a_generated_line_is_cut_around_the_mark(project):
    padding = "'" + "x" * 5000 + "'"
    project.write("train.py", f"{HEADER}while 1: {padding}; model.predict(observe()); {padding}")
    source, carets = project.run().out.splitlines()[3:5]
    assert len(source) < 200
    assert source.index("model.predict") == carets.index("^")


def test_concise_is_one_line_with_the_cell(project):
    project.write("a.ipynb", notebook("import os", LEAK))
    (line,) = project.run("--output-format", "concise").out.splitlines()
    assert line.startswith("a.ipynb:cell 2:6:14: ")


def test_statistics_counts_by_rule(project):
    project.write("a.py", LEAK)
    project.write("b.py", LEAK)
    project.write("c.py", LEAK + "def (:")
    outcome = project.run("--statistics")
    assert outcome.out == "2  TFL203  predict-in-loop\n1  TFL001  unreadable-file\n"
    assert outcome.status == 1


def test_json_keeps_the_contract(project):
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    (found,) = project.findings()
    position = [found[key] for key in ("path", "cell", "line", "column", "end_line", "end_column")]
    assert position == ["train.py", None, 6, 5, 6, 24]
    assert (found["code"], found["rule"]) == ("TFL203", "predict-in-loop")
    assert found["cause"] == {"path": "agent.py", "cell": None, "line": 9}
    assert found["trace"][0] | {"note": ""} == {
        "path": "train.py",
        "cell": None,
        "line": 4,
        "note": "",
    }
    assert project.run("--format", "json").out.startswith(
        '{\n  "version": 1,\n  "files_checked": 2,'
    )


@pytest.mark.parametrize("name", FORMATS)
def test_users_text_neither_drives_the_terminal_nor_forges_a_command(project, name):
    hostile = "\x1b[2J\x9b\u202e##[error]x"
    source = LEAK.replace("(state)", f"(observe('''{hostile}\n::error::forged'''))")
    project.write(f"::error::forged\n::warning::forged{hostile}.py", source)
    project.write("not utf-8 \udcff.py", LEAK)
    out = project.run("--format", name).out
    assert out.count("TFL203") >= 2
    assert all(char.isprintable() for char in out.replace("\n", ""))
    assert "##[" not in out
    commands = [line for line in out.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (2 if name == "github" else 0)
