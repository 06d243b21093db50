import json

import pytest

LEAK = """
import multiprocessing, time
kept = []

def work():
    for step in range(300):
        kept.append(b"x" * (2**18 + step))
        time.sleep(0.005)

if __name__ == "__main__":
    worker = multiprocessing.Process(target=work)
    worker.start()
    worker.join()
"""
WATCHED = """
import tf_leak_lint, leak
with tf_leak_lint.watch() as report:
    leak.work()
print([(entry["path"], entry["line"]) for entry in report["entries"]])
"""
WAITING = """
import time
try:
    print("ready", flush=True)
    for _ in range(6000):
        time.sleep(0.1)
finally:
    print("cleaned up")
"""
CTRL_C = "import os, signal; os.kill(0, signal.CTRL_C_EVENT)"  # to all who share the console
IN_A_CONSOLE = (
    "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], stdin=0, stdout=1,"
    " stderr=2, creationflags=subprocess.CREATE_NO_WINDOW)"
)


def test_run_names_the_line_in_a_worker_with_memory_figures(windows, project):
    project.write("my 模型/leak.py", LEAK)
    outcome = windows.command("run", "--json", "report.json", "my 模型\\leak.py")
    report = json.loads((project.root / "report.json").read_text())
    (entry,) = report["entries"]
    assert (outcome.status, entry["path"], entry["line"]) == (0, "my 模型/leak.py", 7)
    assert entry["mib"] == pytest.approx(75, rel=0.3)
    assert report["memory"]["signal"] == "resident" and "worker " in outcome.err
    assert len(report["notes"]) == 2 and "rests on resident memory" in report["notes"][1]


def test_watch_names_the_line(windows, project):
    project.write("leak.py", LEAK)
    project.write("main.py", WATCHED)
    outcome = windows.run("main.py")
    assert outcome.out.strip() == "[('leak.py', 7)]", outcome.err


def test_a_limit_stops_the_program(windows, project):
    project.write("main.py", WAITING)
    outcome = windows.command("run", "--max-seconds", "3", "main.py")
    assert outcome.status == 0 and "was stopped by --max-seconds" in outcome.err


def test_ctrl_c_ends_the_program_and_leaves_the_report(windows, project):
    project.write("main.py", WAITING.replace('print("ready", flush=True)', CTRL_C))
    outcome = windows.run("-c", IN_A_CONSOLE, "-m", "tf_leak_lint", "run", "main.py")
    assert outcome.out.strip() == "cleaned up", outcome.err
    assert "main.py was interrupted after" in outcome.err
