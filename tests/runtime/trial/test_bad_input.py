"""Programs that cannot be judged, wrong calls, and interruptions."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.scratch import COMMAND
from tf_leak_lint._fixes.applying.fixed_files import FixedFile
from tf_leak_lint._hosts.commands import trial as command
from tf_leak_lint._runtime.trial import runner

pytestmark = pytest.mark.tensorflow


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("open('rows.csv')", [], "fails at train.py:1 with FileNotFoundError"),
        ("def f(:", [], "with SyntaxError"),
        ("input('Go on? ')", [], "waits for input at train.py:1"),
        ("print('usage')", [], "ends without reaching a model"),
        ("import os; print('bye', flush=True); os._exit(3)", [], "status 3 after `bye`"),
        ("import threading; threading.Event().wait()", [], "hangs"),
        ("while True: pass", ["--max-seconds", "1"], "was stopped after 1 s"),
    ],
)
def test_it_is_inconclusive_with_the_cause(project, commit, monkeypatch, source, flags, cause):
    if cause == "hangs":
        monkeypatch.setattr(runner, "_HANG_SECONDS", 1)
    project.write("train.py", source)
    commit()
    outcome = project.run("trial", *flags, "--against", "HEAD", "train.py")
    assert outcome.status == 2
    assert outcome.out.startswith("inconclusive: the original ")
    assert cause in outcome.out
    assert "to settle it: " in outcome.out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a script"),
        (["missing.py"], "cannot open the script missing.py"),
        (["--steps", "0", "train.py"], "`0` is not a positive whole number"),
        (["--against", "nowhere", "train.py"], "git knows no revision `nowhere`"),
        (["--against=--all", "train.py"], "git knows no revision `--all`"),
        (["--against", "HEAD", "new.py"], "new.py is not in HEAD"),
        (["--against", "HEAD", "--apply", "train.py"], "give one of them"),
        (["--json", "train.py", "train.py"], "written over the program"),
    ],
)
def test_a_wrong_call_is_refused_before_any_run(project, commit, arguments, complaint):
    project.write("train.py", "")
    commit()
    project.write("new.py", "")
    outcome = project.run("trial", *arguments)
    assert outcome.status == 2
    assert complaint in outcome.err
    assert outcome.err.count("\n") == 1


def test_a_program_without_findings_is_not_run(project):
    project.write("train.py", "raise SystemExit('it ran')")
    outcome = project.run("trial", "train.py")
    assert (outcome.status, outcome.out) == (0, "")
    assert "no fix to try" in outcome.err


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interruption_leaves_no_process(project, commit, tmp_path, name):
    project.write("train.py", "import os, time\nos.fork()\ntime.sleep(600)\n")
    commit()
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment = {**os.environ, "TMPDIR": str(scratch)}
    call = [*COMMAND, "trial", "--against", "HEAD", "train.py"]
    with subprocess.Popen(call, env=environment, stderr=subprocess.DEVNULL) as process:
        while len(family := psutil.Process(process.pid).children(recursive=True)) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    if name != "SIGKILL":
        assert (process.returncode, list(scratch.iterdir())) == (130, [])


def test_a_terminal_shows_which_run_is_under_way(project, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with command._progress("A warning.") as show:
        show("Run 1: the original, update 10")
        show("Run 2")
    shown = [each for each in capsys.readouterr().err.split("\r") if each]
    assert shown == ["A warning.\n", "Run 1: the original, update 10", "Run 2".ljust(30), " " * 5]


def test_a_patch_is_applied_whole_or_not_at_all(project):
    first, second = project.write("a.py", "old"), project.write("b.py", "edited meanwhile")
    with pytest.raises(ValueError, match=r"nothing was fixed: b\.py: it changed"):
        command._apply([FixedFile(path, b"old", b"new", 1) for path in (first, second)])
    assert (first.read_text(), second.read_text()) == ("old", "edited meanwhile")
