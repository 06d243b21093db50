import json
import sys

import pytest
from jupyter_client.manager import start_new_kernel

from tests.scratch import notebook

SET_UP = "import time\nkept = []\n\ndef keep(step):\n    kept.append(b'x' * (2**18 + step))\n"
LOOP = "for step in range(200):\n    keep(step)\n    time.sleep(0.004)\n"
SPLIT_AFTER_SHUFFLE = """
import tensorflow as tf
data = tf.data.Dataset.from_tensor_slices((tf.ones((64, 4)), tf.ones((64, 1)))).shuffle(64)
train, held_out = data.take(48).batch(8), data.skip(48).batch(8)
model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
"""


@pytest.mark.parametrize("has_ipython", [True, False])
def test_a_notebook_runs_in_its_folder_and_has_places_by_cell(workspace, bare_python, has_ipython):
    cells = ("%matplotlib inline\n!echo shell > made.txt", SET_UP, f"%%time\n{LOOP}")
    workspace.write("lab/study.ipynb", notebook(*cells))
    python = sys.executable if has_ipython else bare_python
    process, report = workspace.run("--python", python, "--html", "r.html", "lab/study.ipynb")
    (entry,) = report["entries"]
    assert (entry["path"], entry["cell"], entry["line"]) == ("lab/study.ipynb", 2, 5)
    assert "lab/study.ipynb:cell 2:5" in process.stderr and process.returncode == 0
    assert (workspace.folder / "lab/made.txt").exists() == has_ipython
    assert ("magics and shell commands are skipped" in process.stderr) != has_ipython
    assert "def keep(step):" in (workspace.folder / "r.html").read_text()


def test_an_error_names_its_cell_and_ends_the_run(workspace):
    workspace.write("study.ipynb", notebook("x = 1", "y = 2\nx / 0", "print('later')"))
    process, _ = workspace.run("study.ipynb")
    assert (process.returncode, process.stdout) == (1, "")
    assert 'study.ipynb cell 2", line 2' in process.stderr and "x / 0" in process.stderr


def test_a_broken_notebook_is_exit_2_with_the_cause(workspace):
    workspace.write("study.ipynb", "{")
    process = workspace.call("run", "study.ipynb")
    assert process.returncode == 2
    assert "study.ipynb: the notebook is not valid JSON" in process.stderr


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """Run a cell in a real kernel. Gives its reply and what it displayed."""
    folder = tmp_path_factory.mktemp("kernel")
    spec = folder / "kernels" / "ours" / "kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "ours", "language": "python"}))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
            patch.setenv(name, str(folder))
        manager, client = start_new_kernel(kernel_name="ours", cwd=folder)

    def run(cell):
        shown = []
        reply = client.execute_interactive(cell, output_hook=shown.append, timeout=300)
        forms = [each["content"].get("data") or each["content"].get("text") for each in shown]
        return reply["content"], [form for form in forms if form]

    run("%load_ext tf_leak_lint")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_leak_in_a_live_kernel_is_named_inline_with_its_plot(execute):
    cell = execute(SET_UP)[0]["execution_count"]
    reply, (shown,) = execute(f"%%leaks\n{LOOP}")
    assert reply["status"] == "ok"
    assert f"appended at session.ipynb:cell {cell}:5" in shown["text/plain"]
    assert "<polygon" in shown["text/html"] and "<code>kept</code> grew by" in shown["text/html"]
    assert execute("step")[1][0]["text/plain"] == "199"


def test_the_magic_can_fail_and_passes_errors_on(execute):
    execute(SET_UP)
    assert execute(f"%%leaks --allow-growth 5M\n{LOOP}")[0]["ename"] == "AssertionError"
    reply, (shown,) = execute("%%leaks\n1 / 0")
    assert reply["ename"] == "ZeroDivisionError"
    assert "raised ZeroDivisionError" in shown["text/plain"]
    assert "not a size" in execute("%%leaks --allow-growth lots\npass")[0]["evalue"]


@pytest.mark.tensorflow
def test_the_magic_checks_the_cell_and_counts_its_findings(execute):
    execute("import tensorflow as tf\n@tf.function\ndef scale(x, rate):\n    return x * rate")
    reply, shown = execute("%%leaks\nfor step in range(45):\n    scale(tf.ones(2), step / 10)")
    text, cell = shown[-1]["text/plain"], reply["execution_count"]
    assert f"1. session.ipynb:cell {cell}:3: `scale` was traced again in 45 of 45 calls" in text
    assert "TFL101 python-arg-retrace: confirmed, 45 calls" in text


def test_the_line_magic_checks_the_cells_and_runs_nothing(execute):
    source = "def play(state):\n    import keras\n    model = keras.Sequential()\n    while True:\n"
    cell = execute(source + "        print('ran', model.predict(state))")[0]["execution_count"]
    reply, shown = execute("%leaks")
    assert reply["status"] == "ok" and not "".join(shown).startswith("ran")
    assert "[TFL203]" in "".join(shown) and f"session.ipynb:cell {cell}:5" in "".join(shown)
    assert "--fix" in execute("%leaks --fix")[0]["evalue"]


@pytest.mark.tensorflow
def test_a_fault_of_an_earlier_cell_is_reached_when_this_one_trains_on_it(execute):
    execute(SPLIT_AFTER_SHUFFLE)
    _, shown = execute("%%leaks\nmodel.fit(train, validation_data=held_out, epochs=3, verbose=0)")
    (row,) = [line for line in shown[-1]["text/plain"].splitlines() if "TFL501" in line]
    assert ": reached" in row
