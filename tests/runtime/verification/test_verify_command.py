import json
import os
import shutil
import signal
import time

import psutil
import pytest

from tf_leak_lint._runtime.verification.fixtures import all_fixtures, read_fixtures, shipped_folder
from tf_leak_lint._runtime.verification.installation import Installation
from tf_leak_lint._runtime.verification.runner import verify


@pytest.fixture(scope="module")
def whole_run(runtime, new_workspace):
    process = new_workspace().call("verify", "--python", runtime.executable, "--format", "json")
    assert process.stdout, process.stderr
    (result,) = json.loads(process.stdout)["runtimes"]
    return process.returncode, {(each["rule"], each["case"]): each for each in result["fixtures"]}


@pytest.mark.tensorflow
@pytest.mark.parametrize("fixture", all_fixtures(), ids=lambda each: f"{each.rule}/{each.case}")
def test_every_fixture_shows_what_it_claims(whole_run, runtime, fixture):
    verdict = whole_run[1][fixture.rule, fixture.case]
    expected = "verified" if fixture.claims_on(runtime.runtime) else "unclaimed"
    if not fixture.applies_to(runtime.runtime):
        expected = "skipped"
    assert verdict["status"] == expected, (verdict["reasons"], verdict["last_output"])


@pytest.mark.tensorflow
def test_a_run_with_no_failure_exits_0(whole_run):
    assert whole_run[0] == 0


@pytest.mark.tensorflow
def test_a_shipped_pair_fails_when_swapped(runtime, tmp_path):
    folder = shutil.copytree(shipped_folder() / "graph-op-in-loop", tmp_path / "swapped")
    (fixture,) = read_fixtures(folder)
    bad, fixed = fixture.bad.read_bytes(), fixture.fixed.read_bytes()
    fixture.bad.write_bytes(fixed)
    fixture.fixed.write_bytes(bad)
    (verdict,) = verify(runtime, [fixture])
    assert verdict.reasons == ["no sign that the bad program leaks", "the fixed program leaks"]


def test_no_tensorflow_is_exit_2_with_the_install_command(workspace, bare_python):
    process = workspace.call("verify", "--python", bare_python)
    assert process.returncode == 2
    assert f"{bare_python} -m pip install tensorflow" in process.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict-in-lop"], "did you mean `predict-in-loop`"),
        (["TFL001"], "has no fixture"),
        (["--python", "no-such-python"], "no-such-python was not found"),
    ],
)
def test_a_wrong_call_is_exit_2_with_one_line(workspace, arguments, cause):
    process = workspace.call("verify", *arguments)
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)
    assert cause in process.stderr


def install_broken_tensorflow(workspace, monkeypatch, source):
    workspace.write("site/tensorflow.py", source)
    monkeypatch.setenv("PYTHONPATH", str(workspace.folder / "site"), prepend=os.pathsep)


def test_a_tensorflow_that_cannot_be_imported_is_named_with_its_error(workspace, monkeypatch):
    install_broken_tensorflow(workspace, monkeypatch, "raise ImportError('libcudart is missing')")
    process = workspace.call("verify")
    assert process.returncode == 2
    assert "cannot import TensorFlow or Keras: ImportError: libcudart is missing" in process.stderr


def test_a_failed_fixture_is_exit_1_and_the_table_shows_its_output(workspace, monkeypatch):
    install_broken_tensorflow(workspace, monkeypatch, "__version__ = '2.21.0'")
    process = workspace.call("verify", "TFL201")
    assert process.returncode == 1
    assert "has no attribute 'keras'" in process.stdout
    assert "skipped: needs Keras in graph mode" in process.stdout
    assert "1 failed, 2 skipped" in process.stdout


@pytest.mark.parametrize("rules", ["ALL", "TFL203"], ids=["forked", "fresh"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_behind(workspace, monkeypatch, number, rules):
    hanging = """
        import pathlib, sys, time
        __version__ = "2.21.0"
        def __getattr__(name):
            if sys.argv[0].endswith(("_bad.py", "_fixed.py")):
                pathlib.Path("started").touch()
                time.sleep(600)
            raise AttributeError(name)
    """
    install_broken_tensorflow(workspace, monkeypatch, hanging)
    process = workspace.start("verify", rules)
    while not (workspace.folder / "started").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    _, errors = process.communicate(timeout=60)
    assert children and psutil.wait_procs(children, timeout=60)[1] == []
    assert (process.returncode, errors) == (128 + number, "")


@pytest.mark.parametrize(
    ("rule", "case", "lacking"),
    [
        ("python-arg-retrace", "loss_weight", "needs the TensorFlow back end"),
        ("reshuffled-pairing", "predict", "needs TensorFlow"),
    ],
)
def test_on_jax_alone_a_pair_that_needs_tensorflow_is_skipped(rule, case, lacking):
    jax = Installation("never-started", None, "3.16.0", "3.11.7", True, "jax", "0.10.2")
    fixture = next(each for each in all_fixtures() if (each.rule, each.case) == (rule, case))
    (verdict,) = verify(jax, [fixture])
    assert (verdict.status, verdict.reasons) == ("skipped", [lacking])
