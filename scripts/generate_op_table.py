"""Rewrite the table of TensorFlow functions that add graph nodes, by calling each of them.

    python scripts/generate_op_table.py TF1_PYTHON TF2_PYTHON...

Each public function is called in a fresh graph with a few kinds of trial arguments. It is in the
table if that leaves more nodes behind. The table also has the names that only one
major version has.
This file runs under both interpreters, so it keeps to Python 3.7.
"""

import inspect
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TABLE = (
    Path(__file__).resolve().parent.parent
    / "tf_leak_lint"
    / "_libraries/tensorflow"
    / "op_table.json"
)
# Only namespaces that compute: nothing here opens a port or starts a program.
NAMESPACES = (
    "audio bitwise debugging dtypes image initializers io keras.activations keras.backend "
    "keras.losses keras.metrics keras.ops layers linalg losses math metrics nn quantization ragged "
    "random sets signal sparse spectral strings summary train contrib.layers"
)
# These block, or change the state of the process for the calls after them.
UNSAFE = ("enable_", "disable_", "load_", "reset_", "clear_", "set_", "start_", "create_file")
UNSAFE += ("Monitored", "basic_train", "checkpoints_iterator", "get_session", "write_graph")
# Keras makes these nodes on the first call and reuses them, which one call cannot show.
MADE_ONCE = ("get_value", "batch_get_value", "eval", "learning_phase", "get_or_create_global_step")


def plain_arguments(tf):
    return [lambda: 2, lambda: [2, 2], lambda: "trial", lambda: tf.float32]


def graph_arguments(tf):
    v1 = tf.compat.v1
    return [
        lambda: v1.placeholder(tf.float32, [2, 2]),
        lambda: v1.Variable([[1.0, 2.0], [3.0, 4.0]]),
        lambda: v1.placeholder(tf.float32, [2, 4, 4, 3]),
        lambda: v1.placeholder(tf.int32, [2]),
        lambda: [v1.placeholder(tf.float32, [2, 2])],
        lambda: lambda *values: tf.ones([]),
    ]


def outcomes(tf, function, counts, trials):
    """For each trial call: whether the graph grew, and whether the call returned."""
    for count in counts:
        for first in trials if count else trials[:1]:
            for rest in trials if count > 1 else trials[:1]:
                with tf.Graph().as_default() as graph:
                    arguments = [first(), *(rest() for _ in range(count - 1))] if count else []
                    before, returned = graph.version, True
                    try:
                        function(*arguments)
                    except Exception:
                        returned = False
                    grew = graph.version > before
                yield grew, returned


def adds_nodes(tf, function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    required = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    takes_many = any(p.kind == p.VAR_POSITIONAL for p in parameters)
    counts = range(max(required, takes_many), max(required, 1) + 2)
    plain = plain_arguments(tf)
    # Plain values decide first. Given a tensor, even `path + ".index"` would make a node.
    for grew, returned in outcomes(tf, function, counts, plain):
        if grew or returned:
            return grew
    return any(grew for grew, _ in outcomes(tf, function, counts, graph_arguments(tf) + plain))


def attribute(module, name):
    try:
        return getattr(module, name, None)
    except ImportError:  # `compat.v1.layers` has no Keras 3 behind it
        return None


def members(root):
    for namespace in ["", *NAMESPACES.split()]:
        module = root
        for part in filter(None, namespace.split(".")):
            module = attribute(module, part)
        try:
            names = dir(module) if module is not None else []
        except ImportError:
            continue
        for name in names:
            if not name.startswith("_"):
                yield f"{namespace}.{name}".lstrip("."), attribute(module, name)


def survey(output):
    import tensorflow as tf

    adding = set()
    for root in (tf, tf.compat.v1):
        for path, member in members(root):
            name = path.rpartition(".")[2]
            skipped = path in adding or name.startswith(UNSAFE) or name in MADE_ONCE
            if not skipped and inspect.isfunction(member) and adds_nodes(tf, member):
                adding.add(path)
    names = [path for path, _ in members(tf) if not path.startswith(("keras.", "contrib."))]
    found = {"version": tf.__version__, "adds_nodes": sorted(adding), "names": names}
    Path(output).write_text(json.dumps(found))
    os._exit(0)  # tearing the graphs down takes minutes


def run_survey(python):
    with tempfile.TemporaryDirectory() as scratch:
        command = [os.path.abspath(python), os.path.abspath(__file__), "--survey", "found.json"]
        subprocess.run(command, cwd=scratch, check=True, stdin=subprocess.DEVNULL)
        return json.loads(Path(scratch, "found.json").read_text())


def main(first, *others):
    if first == "--survey":
        survey(*others)
    old, *new = surveys = [run_survey(python) for python in (first, *others)]
    table = {
        "generated_from": [found["version"] for found in surveys],
        "adds_nodes": sorted({name for found in surveys for name in found["adds_nodes"]}),
        "only_in_version_1": sorted(set(old["names"]).difference(*(f["names"] for f in new))),
        "only_in_version_2": sorted({n for f in new for n in f["names"]} - set(old["names"])),
    }
    TABLE.write_text(json.dumps(table, indent=0) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
