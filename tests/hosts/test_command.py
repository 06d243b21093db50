import os
import pty
import re
import shlex
import subprocess

import pytest

from tests.scratch import AGENT, CLEAN, COMMAND, LEAK, ROOT, TRAIN
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._hosts import terminal
from tf_leak_lint._rules.registry import all_rules


def test_check_is_the_default_command_and_the_folder_the_default_path(project):
    assert project.run() == (0, b"", "No findings in 0 files.\n")
    project.write("train.py", LEAK)
    assert project.run() == project.run("check", ".") == project.run("train.py")
    assert project.run().status == 1


def test_flags_may_stand_between_paths(project):
    project.write("a.py", LEAK)
    project.write("b.py", LEAK)
    project.write("-c.py", LEAK)
    assert len(project.sites("a.py", "--no-cache", "b.py")) == 2
    assert project.sites("--", "-c.py") == [("-c.py", 6, "TFL203")]


def test_a_buffer_is_checked_in_place_of_its_file(project):
    project.write("lab/agent.py", AGENT)
    project.write("lab/train.py", CLEAN)
    (found,) = project.findings("--stdin-filename", "lab/train.py", "-", stdin=TRAIN.encode())
    assert (found["path"], found["cause"]["path"]) == ("lab/train.py", "lab/agent.py")
    assert project.findings("-", stdin=LEAK.encode())[0]["path"] == "-"


def test_with_importers_adds_only_findings_caused_in_the_named_files(project):
    project.write("agent.py", AGENT)
    project.write("train.py", TRAIN + LEAK)
    project.write("unrelated.py", LEAK)
    assert project.sites("agent.py") == []
    assert project.sites("--with-importers", "agent.py") == [("train.py", 6, "TFL203")]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["check", "lab/trian.py"], "`lab/trian.py`; did you mean `lab/train.py`?"),
        (["check", "labs/train.py"], "`labs/train.py`; did you mean `lab`?"),
        (["chek"], "did you mean `check`?"),
        (["--select", "TFL230"], "unknown rule `TFL230`; did you mean `TFL"),
        (["--ignore", "predict_in_loop"], "did you mean `predict-in-loop`?"),
        (["--format", "jsno"], "did you mean `json`?"),
        (["--no-cahce"], "did you mean `--no-cache`?"),
        (["--jobs", "0"], "from 1 up"),
        (["-", "lab"], "standard input"),
        (["--statistics", "--format", "json"], "--statistics"),
        (["--output-file", "lab"], "cannot write lab"),
        (["explain"], "CODE-OR-NAME"),
        (["explain", "TFL2"], "several rules"),
        (["explain", "fit-loop"], "did you mean `fit-in-loop`?"),
    ],
)
def test_a_wrong_call_is_one_line_and_exit_2(project, arguments, complaint):
    project.write("lab/train.py", LEAK)
    outcome = project.run(*arguments)
    (line,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in line


def test_rules_lists_every_rule_and_explain_shows_each(project):
    listed = [line.split()[:2] for line in project.run("rules").out.splitlines()]
    assert listed == [[rule.code, rule.name] for rule in all_rules()]
    for code, name in listed:
        page = project.run("explain", code).out
        assert name in page.splitlines()[0]
        assert page == project.run("explain", name).out


def test_verbose_explains_silence(project):
    project.write("train.py", LEAK.replace("model = tf", "model = mystery"))
    assert project.run().err == "No findings in 1 file.\n"
    assert "train.py:6:14: note: " in project.run("--verbose").err


def test_a_fault_of_ours_is_named_and_the_other_files_are_checked(project, monkeypatch):
    report = Linter.report
    monkeypatch.setattr(
        Linter, "report", lambda self, path: {}[1] if path.name == "a.py" else report(self, path)
    )
    project.write("a.py", LEAK)
    project.write("b.py", LEAK)
    outcome = project.run("--exit-zero")
    assert outcome.status == 2
    assert "b.py:6:14" in outcome.out
    assert "a.py: internal error in tf-leak-lint (KeyError" in outcome.err
    assert "Traceback" not in outcome.err
    assert "Traceback" in project.run("--verbose").err
    assert project.run("--write-baseline", "known.json").status == 2
    assert not os.path.exists("known.json")


def test_checked_files_named_like_our_imports_are_not_run(project):
    for name in ("typing", "argparse", "json", "libcst", "__future__"):
        project.write(f"{name}.py", "raise SystemExit('the checked code ran')\n")
    project.write("train.py", LEAK)
    done = project.tool("tf_leak_lint", "--format", "json")
    assert (done.stderr, "TFL203" in done.stdout) == ("", True)


def test_a_closed_output_pipe_ends_the_run_quietly(project):
    project.write("train.py", LEAK)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_output_device_is_one_line(project):
    project.write("train.py", LEAK)
    with open("/dev/full", "w") as full:
        done = subprocess.run(COMMAND, stdout=full, stderr=subprocess.PIPE, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "No space left" in line) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "status", "lines"),
    [
        ("--exit-zero 2>&-", 0, 1),
        ("--exit-zero 2</dev/null", 0, 1),
        ("nowhere 2>&-", 2, 0),
        (">&-", 1, 0),
    ],
)
def test_a_closed_stream_changes_neither_the_other_nor_the_status(
    project, arguments, status, lines
):
    project.write("train.py", LEAK)
    line = f"{shlex.join(COMMAND)} check --format=concise {arguments}"
    done = subprocess.run(line, shell=True, capture_output=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (status, lines)


def test_closed_input_is_no_empty_buffer(project):
    done = subprocess.run(f"{shlex.join(COMMAND)} - <&-", shell=True, capture_output=True)
    assert (done.returncode, done.stderr) == (2, b"tf-leak-lint: error: standard input is closed\n")


def test_a_narrow_output_encoding_loses_no_finding(project):
    project.write("模型.py", LEAK)
    done = project.tool("tf_leak_lint", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, r"\u6a21\u578b.py:6:14" in done.stdout) == (1, True)


@pytest.mark.parametrize(("variables", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour(project, variables, is_coloured):
    project.write("train.py", LEAK)
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | variables
    subprocess.run([*COMMAND, "--format", "concise"], stdout=theirs, env=environment)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"TFL203" in shown
    assert (b"\x1b[" in shown) == is_coloured


def test_progress_shows_on_a_terminal_after_two_seconds_and_is_wiped(monkeypatch):
    ours, theirs = pty.openpty()
    with open(theirs, "w") as screen, monkeypatch.context() as patch:
        patch.setattr("sys.stderr", screen)
        patch.setattr(terminal.time, "monotonic", lambda: now)
        now = 0
        progress = terminal.Progress(3)
        for now in (1.9, 2.1):  # noqa: B007
            progress.advance()
        progress.close()
        shown = b""
        while not shown.endswith(b" \r"):
            shown += os.read(ours, 4096)
    os.close(ours)
    assert shown == b"\rChecked 2 of 3 files\r" + b" " * 20 + b"\r"


def test_the_manual_names_every_flag(project):
    usage = project.tool("tf_leak_lint", "check", "--help").stdout
    flags = set(re.findall(r"(?<![\w-])--[a-z-]+", usage)) - {"--help"}
    manual = (ROOT / "docs" / "command.md").read_text()
    assert len(flags) > 15
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()
