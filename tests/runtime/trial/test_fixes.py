"""Trials of fixes, in programs that tempt a wrong one."""

import shutil
import subprocess

import pytest

from tests.runtime.trial.conftest import PYTHON
from tests.scratch import ROOT
from tf_leak_lint._hosts.commands import trial as command
from tf_leak_lint._runtime.trial import candidates

pytestmark = pytest.mark.tensorflow

TRAPS = ROOT / "tests/samples/fixes/traps"
# What shows the harm of each trap's fix.
HARMFUL = {
    "compile_picks_up_dropout_rate": "differs at update 11",
    "fit_runs_many_batches": "differs at update",
    "fit_with_ema_optimizer": "differs at update",
    "hoist_reads_global": "differs at model call 2: the result of `loss`",
    "hoist_reads_growing_list": "differs at model call 2: the result of `f`",
    "loaded_model_is_stateful": "differs at model call 2: the model's output",
    "optimizer_serves_an_ensemble": "differs: it fails",
    "predict_on_all_windows_of_a_frame": "its memory peaks at",
    "predict_under_a_strategy": "has the shape (8, 2) instead of (4, 2)",
    "scalar_beside_float64": "fails at main.py:23 with TypeError",
    "softmax_carries_its_logits": "the gradient at main.py:12",
    "step_fills_a_dict_of_losses": "differs: it fails",
}
TWO_STEPS = """\
import numpy as np
import tensorflow as tf

rows = np.random.rand(640, 3).astype("float32")
plain, averaged = (
    tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)]),
    tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)]),
)
plain.compile("sgd", "mse")
averaged.compile(tf.keras.optimizers.SGD(0.1, use_ema=True, ema_momentum=0.9), "mse")
for step in range(600):
    row = np.reshape(rows[step], (1, 3))
    plain.fit(row, np.ones((1, 1)), verbose=0)
    averaged.fit(row, np.ones((1, 1)), verbose=0)
    if step > 500:
        plain.predict(row, verbose=0)
"""


def lay_out(project, name):
    if (TRAPS / name).is_dir():
        shutil.copytree(TRAPS / name, project.root, dirs_exist_ok=True)
    else:
        project.write("main.py", (TRAPS / f"{name}.py").read_bytes())
    if (project.root / "prepare.py").exists():
        subprocess.run([PYTHON, "prepare.py"], check=True, capture_output=True)


@pytest.fixture
def without_static_conditions(monkeypatch):
    monkeypatch.setattr(candidates, "obstacle_of", lambda finding: None)


@pytest.mark.parametrize("name", HARMFUL)
@pytest.mark.usefixtures("without_static_conditions")
def test_running_alone_rejects_a_harmful_fix(project, trial, name):
    lay_out(project, name)
    outcome, report = trial("--apply", "--steps", "12", "main.py")
    assert {fix["outcome"] for fix in report["fixes"]} == {"rejected"}, outcome.out
    assert HARMFUL[name] in outcome.out
    assert (outcome.status, report["applied"], report["patch"]) == (0, False, "")


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("must_fix*")))
@pytest.mark.usefixtures("without_static_conditions")
def test_a_good_fix_is_kept_and_applied(project, trial, name):
    lay_out(project, name)
    outcome, report = trial("--apply", "--steps", "12", "main.py")
    assert {(fix["outcome"], fix["verdict"]) for fix in report["fixes"]} == {("kept", "same")}
    assert (outcome.status, report["applied"], project.findings()) == (0, True, [])
    assert len(trial.runs) == 2


def test_a_harmful_fix_is_found_among_good_ones_and_only_the_patch_is_printed(project, trial):
    project.write("main.py", TWO_STEPS)
    project.git("init", "-q")
    outcome, report = trial("--steps", "8", "main.py")
    assert [(fix["line"], fix["outcome"], fix["verdict"]) for fix in report["fixes"]] == [
        (13, "kept", "same"),
        (14, "rejected", "differs"),
        (16, "not tried", "inconclusive"),
    ]
    assert (outcome.status, (project.root / "main.py").read_text()) == (0, TWO_STEPS)
    subprocess.run(["git", "apply"], input=outcome.raw, check=True)
    fixed = (project.root / "main.py").read_text()
    assert ("plain.train_on_batch(" in fixed, "averaged.fit(" in fixed) == (True, True)


def test_a_known_obstacle_rules_a_fix_out_with_no_run(project, trial):
    lay_out(project, "caller_lies_past_the_budget")
    _, report = trial("main.py")
    assert [(fix["outcome"], fix["verdict"]) for fix in report["fixes"]] == [("not tried", None)]
    assert trial.runs == []


def test_a_fix_that_another_script_reaches_differently_is_not_tried(project, trial):
    lay_out(project, "second_script_gives_more_rows")
    _, report = trial("online.py")
    assert [fix["objection"] for fix in report["fixes"]] == [
        "main.py may run this code in another way"
    ]
    assert trial.runs == []


def test_a_fix_that_is_reached_late_is_waited_for(project, trial, monkeypatch):
    monkeypatch.setattr(command, "_DEFAULT_STEPS", 4)
    late = TWO_STEPS.replace("plain.fit(row, np.ones((1, 1)), verbose=0)", "pass")
    late = late.replace("fit(row, np.ones((1, 1)), verbose=0)", "train_on_batch(row, row[:, :1])")
    project.write("main.py", late.replace("step > 500", "step > 20"))
    _, report = trial("main.py")
    assert [(fix["outcome"], fix["steps"]) for fix in report["fixes"]] == [("kept", 28)]
