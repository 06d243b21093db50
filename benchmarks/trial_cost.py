"""What a trial of one fix costs, in runs of the program's start-up and as many steps.

    python benchmarks/trial_cost.py [--python TENSORFLOW_PYTHON] [--steps N]

All figures are CPU time, with that of the child processes. A trial may cost four such runs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_RUNS = 4
SETUP = """\
import sys
import numpy as np
import tensorflow as tf

layers = tf.keras.layers
rows = np.random.rand(4096, 784).astype("float32")
model = tf.keras.Sequential(
    [tf.keras.Input((784,)), layers.Dense(256, "relu"), layers.Dropout(0.2), layers.Dense(1)]
)
"""
PROGRAMS = {
    "a fix that is kept": """\
optimizer = tf.keras.optimizers.Adam()
for step in range(int(sys.argv[1])):
    x = rows[step % 64 :: 64]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - 1))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))
""",
    "a fix that is rejected": """\
model.compile(tf.keras.optimizers.Adam(use_ema=True), "mse")
for step in range(int(sys.argv[1])):
    model.fit(np.reshape(rows[step], (1, 784)), np.ones((1, 1)), verbose=0)
""",
}


def cpu_seconds(command: list[str], folder: Path) -> float:
    before = sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return sum(os.times()[2:4]) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--steps", default="50")
    options = parser.parse_args()
    trial = [sys.executable, "-m", "tf_leak_lint", "trial", "--python", options.python]
    ratios = []
    for name, loop in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "train.py").write_text(SETUP + loop)
            plain = cpu_seconds([options.python, "train.py", options.steps], folder)
            flags = ["--steps", options.steps, "--json", "trial.json"]
            tried = cpu_seconds([*trial, *flags, "train.py", "4096"], folder)
            (fix,) = json.loads((folder / "trial.json").read_text())["fixes"]
        if not name.endswith(fix["outcome"]):
            sys.exit(f"{name} was {fix['outcome']}: {fix['reason'] or fix['objection']}")
        ratios.append(tried / plain)
        print(f"{name}: {tried:.1f} s for {plain:.1f}, or {ratios[-1]:.1f} runs", flush=True)
    return int(max(ratios) > MOST_RUNS)


if __name__ == "__main__":
    sys.exit(main())
