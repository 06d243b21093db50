"""How the CPU time of `--fix` grows with the steps in one file: fix_scaling.py [STEPS]"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import indent

HEAD = "import tensorflow as tf\ndata = tf.data.Dataset.range(1000).batch(4)\n"
MODEL = """\
net{n} = tf.keras.Sequential([tf.keras.layers.Dense(1)])
sgd{n} = tf.keras.optimizers.SGD()
"""
STEP = """\
with tf.GradientTape() as tape:
    loss = tf.reduce_mean(net{n}(x))
sgd{n}.apply_gradients(zip(tape.gradient(loss, net{n}.weights), net{n}.weights))
"""
LOOP = "for x in data:\n"
FORMS = {
    "a loop for each": MODEL + LOOP + indent(STEP, "    "),
    "a function for each": "def train{n}():\n"
    + indent(MODEL + LOOP + indent(STEP, "    "), "    ")
    + "train{n}()\n",
}


def seconds_to_fix(form, steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.py")
        path.write_text(HEAD + "".join(form.format(n=n) for n in range(steps)))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        fix = ["check", "--no-cache", "--fix", "--unsafe-fixes"]
        subprocess.run(
            [sys.executable, "-m", "tf_leak_lint", *fix], cwd=folder, capture_output=True
        )
        if path.read_text().count("@tf.function") != steps:
            sys.exit(f"not all of the {steps} steps were fixed")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(steps):
    for name, form in FORMS.items():
        few, many = seconds_to_fix(form, steps), seconds_to_fix(form, 10 * steps)
        print(f"{name}: {few:.1f} s for {steps}, {many:.1f} s for {10 * steps}, {many / few:.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
