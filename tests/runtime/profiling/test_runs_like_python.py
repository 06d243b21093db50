"""The program cannot tell `tf-leak-lint run` from `python`. None of these needs TensorFlow."""

import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

INTROSPECTION = """
    import pickle, sys, threading, __main__
    class Thing: pass
    print(sys.argv, sys.path, __name__, __file__, __package__, __spec__ and __spec__.name)
    print(sorted(vars(__main__)), threading.active_count(), sys.gettrace(), sys.getprofile())
    print({sys.getswitchinterval() for _ in range(10**6)})
    print(type(pickle.loads(pickle.dumps(Thing()))), sys.stdin.read())
"""
SPAWNING = """
    import multiprocessing
    def double(x): return 2 * x
    if __name__ == "__main__":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.map(double, [1, 2]))
"""
WAITING = """
    import os, time
    try:
        print(os.getpid(), flush=True)
        time.sleep(600)
    finally:
        time.sleep(0.3)  # a second signal would land here
        print("cleaned up")
"""


def assert_same_as_python(workspace, python, *arguments):
    plain = subprocess.run(
        [python, *arguments], cwd=workspace.folder, input="typed", capture_output=True, text=True
    )
    watched, _ = workspace.run("--python", python, *arguments, input="typed")
    own_errors, _, report = watched.stderr.rpartition("\ntf-leak-lint: ")
    assert (watched.returncode, watched.stdout) == (plain.returncode, plain.stdout)
    assert own_errors == plain.stderr
    assert "had not imported TensorFlow" in report
    return plain


@pytest.mark.parametrize("start", [["app/main.py"], ["-m", "app.main"], ["-m", "app"], ["app"]])
def test_the_program_sees_the_same_world(workspace, bare_python, start):
    workspace.write("app/main.py", INTROSPECTION)
    workspace.write("app/__main__.py", INTROSPECTION)
    plain = assert_same_as_python(workspace, bare_python, *start, "--json", "a b", "--", "-m", "-h")
    assert "typed" in plain.stdout


@pytest.mark.parametrize(
    "source",
    [
        "import sys; sys.exit(7)",
        "import sys; sys.exit('no data')",
        "def train():\n    raise ValueError('bad batch')\ntrain()",
        "raise KeyboardInterrupt",
        "def broken(:",
        "import os; os._exit(3)",
        "import os; os.kill(os.getpid(), 9)",
        "import atexit; atexit.register(print, 'bye')",
        "import sys; sys.excepthook = lambda *error: print(error[1]); 1 / 0",
        "import threading; threading.Timer(0.2, print, ['late']).start()",
        "import broken",
        SPAWNING,
    ],
)
def test_the_program_ends_the_same_way(workspace, bare_python, source):
    workspace.write("main.py", source)
    workspace.write("broken.py", "raise OSError('no data')")
    assert_same_as_python(workspace, bare_python, "main.py")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize(
    ("number", "output"), [(signal.SIGINT, "cleaned up\n"), (signal.SIGTERM, "")]
)
def test_a_signal_reaches_the_program_once(workspace, send, number, output):
    workspace.write("main.py", WAITING)
    process = workspace.start("run", "main.py")
    process.stdout.readline()
    send(process.pid, number)
    rest, errors = process.communicate(timeout=60)
    assert (process.returncode, rest) == (-number, output)
    assert f"was killed by {number.name}" in errors


def test_timeout_ends_the_workers_too(workspace):
    workspace.write("main.py", "import os\nos.fork()\n" + textwrap.dedent(WAITING))
    command = ["timeout", "600", sys.executable, "-m", "tf_leak_lint", "run", "main.py"]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, cwd=workspace.folder, text=True, **pipes)
    process.stdout.readline()
    process.send_signal(signal.SIGALRM)  # its time is up
    _, errors = process.communicate(timeout=60)  # a worker that lived on would hold the pipes
    assert "was killed by SIGTERM" in errors


def test_a_program_with_a_group_of_its_own_still_gets_the_groups_signal(workspace):
    workspace.write("main.py", "import os\nos.setpgrp()\n" + textwrap.dedent(WAITING))
    process = workspace.start("run", "main.py")
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "cleaned up\n"


@pytest.mark.parametrize("is_on_the_path", [False, True])
def test_the_programs_own_modules_come_before_the_librarys(workspace, bare_python, is_on_the_path):
    for name in ("signal", "json", "token", "ctypes"):
        workspace.write(f"app/{name}.py", "OWN = True")
    own = "import signal, json, token, ctypes; print(signal.OWN, json.OWN, token.OWN, ctypes.OWN)"
    workspace.write("app/child.py", own)
    path = "os.environ['PYTHONPATH'] = os.environ.get('PYTHONPATH', '') + ':app'" * is_on_the_path
    child = "os.spawnl(os.P_WAIT, sys.executable, sys.executable, 'app/child.py')"
    workspace.write("app/main.py", f"import os, sys\n{path}\n{child}\n{own}")
    plain = assert_same_as_python(workspace, bare_python, "app/main.py")
    assert plain.stdout == "True True True True\n" * 2


def test_the_program_never_meets_a_reference_of_the_probe(workspace):
    source = """
        import time
        import numpy as np
        array = np.zeros(1)
        for n in range(30):  # slow to weigh
            globals()[f"other_{n}"] = [[[m] for m in range(16)] for _ in range(16)]
        start = time.process_time()
        while time.process_time() - start < 1.5:
            array.resize(array.size % 2**23 + 256)
    """
    workspace.write("main.py", source)
    process, _ = workspace.run("main.py")
    assert process.returncode == 0, process.stderr


def test_ctrl_c_on_a_terminal_reaches_the_program_once(workspace):
    workspace.write("main.py", WAITING)
    on_a_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    command = [sys.executable, "-c", on_a_terminal, sys.executable, "-m", "tf_leak_lint"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = subprocess.Popen([*command, "run", "main.py"], cwd=workspace.folder, **pipes)
    process.stdout.readline()
    output, _ = process.communicate(b"\x03", timeout=60)
    assert b"cleaned up" in output and b"was killed by SIGINT" in output


def test_max_seconds_stops_a_stubborn_program_and_its_workers(workspace):
    stubborn = """
        import os, signal, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.fork()
        os.write(1, b"%d " % os.getpid())
        time.sleep(600)
    """
    workspace.write("main.py", stubborn)
    process, report = workspace.run("--max-seconds", "2", "main.py")
    assert (process.returncode, report["ending"]) == (0, "was stopped by --max-seconds")
    pids = [int(pid) for pid in process.stdout.split()]
    left = [pid for pid in pids if psutil.pid_exists(pid)]
    assert len(pids) == 2
    assert all(psutil.Process(pid).status() == psutil.STATUS_ZOMBIE for pid in left)


def test_max_memory_stops_the_program_with_exit_1(workspace):
    workspace.write("main.py", "import time\nkept = b'x' * 2**28\ntime.sleep(600)")
    process, report = workspace.run("--max-memory", "128M", "main.py")
    assert (process.returncode, report["ending"]) == (1, "was stopped by --max-memory")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a script"),
        (["absent.py"], "absent.py: No such file"),
        (["-m", "absent"], "no module named absent"),
        (["notes.ipynb"], "notes.ipynb: No such file"),
        (["--python", "no-such-python", "main.py"], "no-such-python was not found"),
        (["--python", "./main.py", "main.py"], "not an executable"),
        (["--python", "false", "main.py"], "before the probe started"),
        (["--max-memory", "lots", "main.py"], "not a size"),
        (["--max-seconds", "nan", "main.py"], "not a positive number"),
        (["--html", "absent/report.html", "main.py"], "no folder absent"),
        (["--json", "main.py", "data.csv"], "written over the program"),
        (["--fail-on-grow", "main.py"], "did you mean `--fail-on-growth`"),
    ],
)
def test_a_wrong_call_is_exit_2_before_the_program_starts(workspace, arguments, cause):
    workspace.write("main.py", "print('started')")
    process = workspace.call("run", *arguments)
    assert (process.returncode, process.stdout, len(process.stderr.splitlines())) == (2, "", 1)
    assert cause in process.stderr


def test_the_gate_does_not_pass_a_program_that_it_could_not_measure(workspace):
    workspace.write("main.py", "")
    assert workspace.call("run", "--fail-on-growth", "main.py").returncode == 2


def test_missing_internals_are_called_unavailable_and_break_nothing(workspace):
    workspace.write("tensorflow.py", "__version__ = '9.0'")
    workspace.write("keras.py", "class Model:\n    def predict(self): return 'answer'")
    workspace.write("main.py", "import tensorflow, keras\nprint(keras.Model().predict())")
    process, report = workspace.run("main.py")
    assert (process.returncode, process.stdout) == (0, "answer\n")
    assert report["notes"][0].startswith("Unavailable on this TensorFlow: traces, graph nodes")


def test_a_traceback_through_a_watched_call_shows_no_frame_of_the_probe(workspace, bare_python):
    workspace.write("keras.py", "class Model:\n    def predict(self): raise ValueError('shape')")
    workspace.write("main.py", "import keras\nkeras.Model().predict()")
    assert "in predict" in assert_same_as_python(workspace, bare_python, "main.py").stderr


def test_a_fault_in_the_probe_is_a_note_and_never_the_programs(workspace):
    workspace.write("tensorflow.py", "__version__ = '9.0'")
    # The probe holds models weakly, which these slots forbid.
    workspace.write("keras.py", "class Model:\n    __slots__ = ()\n    def __init__(self): pass")
    workspace.write("main.py", "import tensorflow, keras\nkeras.Model()\nprint('done')")
    process, report = workspace.run("main.py")
    assert (process.returncode, process.stdout) == (0, "done\n")
    assert "The probe had a fault" in report["notes"][0]


def test_a_keras_whose_optimizers_cannot_be_found_says_so(workspace):
    workspace.write("keras.py", "__version__ = '9.0'\nclass Model: pass")
    workspace.write("main.py", "import keras")
    assert workspace.run("main.py")[1]["notes"] == ["Unavailable on this TensorFlow: optimizers."]
