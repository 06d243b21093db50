"""Workers of every kind. None of these needs TensorFlow."""

import os
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

POOL = """
    import multiprocessing, sys, time
    kept = []

    def trial(barrier):
        barrier.wait()
        for step in range(200):
            kept.append(b"x" * (2**18 + step))
            time.sleep(0.004)
        barrier.wait()

    if __name__ == "__main__":
        context = multiprocessing.get_context(sys.argv[1])
        barrier = context.Barrier(2)
        workers = [context.Process(target=trial, args=[barrier]) for _ in range(2)]
        for worker in workers: worker.start()
        for worker in workers: worker.join()
"""
SERVICE = """
    import time
    requests = []

    def app(environ, start_response):
        requests.append(b"x" * (2**19 + len(requests)))
        time.sleep(0.005)
        start_response("200 OK", [])
        return [b"ok"]
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_the_workers_of_one_line_make_one_entry(workspace, bare_python, method):
    workspace.write("main.py", POOL)
    process, report = workspace.run("--python", bare_python, "main.py", method)
    (entry,) = report["entries"]
    assert (entry["line"], entry["holder"], len(entry["pids"])) == (7, "kept", 2)
    assert entry["mib"] == pytest.approx(100, rel=0.2)
    (note,) = report["notes"]
    assert "has neither TensorFlow nor Keras" in note and process.returncode == 0
    assert "in: 2 processes" in process.stderr


def test_a_leak_in_a_gunicorn_worker_is_named(workspace):
    workspace.write("service.py", SERVICE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = ["-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", "service:app"]
        process = subprocess.Popen(
            [sys.executable, "-m", "tf_leak_lint", "run", "--json", "report.json", *server],
            cwd=workspace.folder,
            env={**os.environ, "HOME": str(workspace.folder)},  # it keeps a control socket there
            pass_fds=[listener.fileno()],
            stderr=subprocess.PIPE,
        )
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            for _ in range(150):
                client.open(f"http://127.0.0.1:{listener.getsockname()[1]}/", timeout=60).close()
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=60)
    report = workspace.report()
    (entry,) = report["entries"]
    assert (entry["path"], entry["line"], entry["holder"]) == ("service.py", 5, "requests")
    roles = {each["pid"]: each["role"] for each in report["processes"]}
    assert [roles[pid] for pid in entry["pids"]] == ["worker"]


def test_a_process_that_the_probe_cannot_reach_is_named(workspace):
    child = "import os, time; kept = b'x' * 2**26; print(os.getpid()); time.sleep(3.5)"
    command = [sys.executable, "-I", "-c", child]
    workspace.write("main.py", f"import subprocess; subprocess.run({command!r})")
    process, report = workspace.run("main.py")
    (missed,) = [each for each in report["processes"] if not each["measured"]]
    assert missed["pid"] == int(process.stdout)
    assert report["notes"][0].startswith(f"Not measured: process {missed['pid']} ")


def test_a_worker_has_its_own_path_and_sitecustomize(workspace, bare_python):
    workspace.write("site/sitecustomize.py", "print('customized')")
    workspace.write("child.py", "import sys, sitecustomize as own; print(sys.path, own.__file__)")
    workspace.write("main.py", "import subprocess as s, sys; s.run([sys.executable, 'child.py'])")
    options = {"env": {**os.environ, "PYTHONPATH": f"{workspace.folder / 'site'}:{sys.path[0]}"}}
    plain = subprocess.check_output(
        [bare_python, "main.py"], cwd=workspace.folder, text=True, **options
    )
    process, _ = workspace.run("--python", bare_python, "main.py", **options)
    assert process.stdout == "customized\n" + plain  # the command itself is customized too
