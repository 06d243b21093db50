"""The time that `tf-leak-lint run` adds to healthy training loops, against plain `python`.

Each round runs both at once on one core and compares their CPU time, so that a change in the
machine's speed hits both alike. The median ratio is reported for the loop alone, and for the whole
command, which also checks the source and writes the report. That part is paid once, so its share
depends on the length of the run, and the target is for the loop. Linux only.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

TARGET = 1.05
PARTS = ("loop", "whole command")
PROGRAM = """
import time

import tensorflow as tf

layers = tf.keras.layers
hidden = [layers.Dense(64, "relu"), layers.Dense(64, "relu")]
model = tf.keras.Sequential([tf.keras.Input((4,)), *hidden, layers.Dense(2)])
optimizer = tf.keras.optimizers.Adam()
x, y = tf.random.normal((32, 4)), tf.random.normal((32, 2))

{data}

{decorator}
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - y))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))


train_step(x, y)
start = time.process_time()
for step in range({steps}):
    train_step(x, y)
print(time.process_time() - start)
"""
# A small model is the worst case: the probe's cost for a call does not depend on the call's size.
A_MILLION_OBJECTS = """
class Sample:
    def __init__(self, label):
        self.label = label

samples = [Sample(label) for label in range(1_000_000)]
"""
LOOPS = {
    "compiled": ("@tf.function", 30_000, ""),
    "eager": ("", 1_000, ""),
    "compiled, a million objects": ("@tf.function", 30_000, A_MILLION_OBJECTS),
}


def race(commands: list[list[str]]) -> list[tuple[float, float]]:
    """For each command, the CPU seconds of its loop and of all its processes."""
    # Linux shares a core out by session, and the two must advance together.
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
    results = []
    for process in [subprocess.Popen(command, **options) for command in commands]:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{shlex.join(process.args)} exited with status {process.returncode}")
        results.append((float(output), usage.ru_utime + usage.ru_stime))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with TensorFlow 2")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--length", type=float, default=1, help="of the loops, as a factor")
    parser.add_argument("--loops", nargs="+", choices=LOOPS, default=list(LOOPS))
    options = parser.parse_args()
    run = [sys.executable, "-m", "tf_leak_lint", "run", "--fail-on-growth", "--python"]
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name in options.loops:
            decorator, steps, data = LOOPS[name]
            steps = round(steps * options.length)
            script = Path(folder, "train.py")
            script.write_text(PROGRAM.format(decorator=decorator, steps=steps, data=data))
            command = [options.python, str(script)]
            rounds = [race([command, [*run, *command]]) for _ in range(options.rounds)]
            plain, watched = zip(*rounds, strict=True)
            for index, part in enumerate(PARTS):
                ratios = [b[index] / a[index] for a, b in zip(plain, watched, strict=True)]
                if part == "loop":
                    worst = max(worst, median(ratios))
                print(
                    f"{name}, {part}: {median(ratios):.3f}x"
                    f" ({min(ratios):.3f} to {max(ratios):.3f})"
                    f" of {median(times[index] for times in plain):.1f} s",
                    flush=True,
                )
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
