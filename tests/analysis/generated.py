"""Makes random programs out of the forms and library names that the analysis gives a meaning.

python -m tests.analysis.generated FIRST_SEED LAST_SEED     # a longer run than the tests make
"""

import random
import sys
import traceback
from pathlib import Path

from tests.analysis.marks import diagnose
from tf_leak_lint._libraries import registry

NAMES = ["a", "b", "c", "f", "g", "A", "B", "self", "é"]
LIBRARY = """tf.function tf.keras.Sequential tf.keras.Input tf.keras.layers.Dense tf.GradientTape
tf.Session tf.Graph tf.Variable tf.constant tf.concat tf.zeros tf.reshape tf.range tf.assign
tf.expand_dims tf.py_function tf.vectorized_map tf.random.normal tf.cond tf.data.Dataset.range
tf.data.Dataset.from_generator tf.data.make_one_shot_iterator tf.keras.backend.clear_session
tf.keras.backend.function tf.keras.optimizers.Adam tf.keras.models.load_model tf.get_default_graph
tf.keras.Model tf.keras.callbacks.Callback tf.executing_eagerly tf.config.run_functions_eagerly
np.random.rand np.random.randint np.random.choice np.array np.load np.append random.sample
random.randint threading.Thread functools.lru_cache map open st.title sklearn.model_selection.KFold
other other.f other.A""".split()  # noqa: SIM905
FUNCTIONS = sorted(name for name in registry().functions.names() if "<" not in name)
ROOTS = sorted({name.partition(".")[0] for name in FUNCTIONS if "." in name} - {"tf"})
CALLEES = LIBRARY * 12 + FUNCTIONS
METHODS = [name.rpartition(".")[2] for name in registry().methods.names()]
ATTRIBUTES = sorted({*METHODS, *(name.strip(".=") for name in registry().guesses)})
ATTRIBUTES += ["predict", "fit", "run", "call", "x", "x", "x", "__init__", "map", "take"] * 12
ATTRIBUTES += "append extend get pop items update start split graph weights add_argument".split()  # noqa: SIM905
KEYWORDS = [
    "epochs",
    "training",
    "seed",
    "key",
    "args",
    "callbacks",
    "size",
    "graph",
    "default",
    "a",
]
CONSTANTS = ["0", "1", "-1", "3", "100", "0.5", "1e999", "None", "True", "'x'", "''", "...", "2j"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "&", "==", "<", ">=", "in", "is not", "and", "or"]
HEADER = (
    "import tensorflow as tf, numpy as np, streamlit as st\n"
    f"import other, {', '.join(ROOTS)}\n"
    "a = tf.keras.Sequential(); b = [1]; c = tf.function(lambda *a, **b: a)\n"
)


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice

    def arguments(self, depth):
        parts = [
            self.pick(["", "", "", "*"]) + self.value(depth) for _ in range(self.pick(range(4)))
        ]
        for keyword in self.chance.sample(KEYWORDS, self.pick([0, 0, 1, 2])):
            parts.append(f"{keyword}={self.value(depth)}")
        return ", ".join(parts + self.pick([[], [], [], [], [f"**{self.pick(NAMES)}"]]))

    def value(self, depth):
        if depth <= 0:
            return self.pick(NAMES * 2 + CONSTANTS)
        form = self.pick(
            ["{callee}({args})"] * 5
            + ["{name}.{attr}({args})", "({v}).{attr}({args})", "{name}({args})"] * 3
            + ["{name}", "{name}.{attr}", "({v})[{w}]", "{name}[{v}:{w}]", "{name}[:, :{v}]"]
            + ["({v} {op} {w})"] * 3
            + ["[{v}, {w}]", "({v}, *{name})", "{{{v}: {w}}}", "{{**{name}}}", "[]", "(not {v})"]
            + ["({v} if {name} else {w})", "(lambda a, b={v}: {w})", 'f"{{{name}!r:>3}}#"']
            + ["[{v} for a in {w} if {name}]", "{{a: {v} for a, b in {w}}}", "(\n# )\n{v})"]
        )
        return self.fill(form, depth - 1)

    def fill(self, form, depth):
        makers = {
            "callee": lambda: self.pick(CALLEES),
            "args": lambda: self.arguments(depth),
            "name": lambda: self.pick(NAMES),
            "attr": lambda: self.pick(ATTRIBUTES),
            "op": lambda: self.pick(OPERATORS),
            "v": lambda: self.value(depth),
            "w": lambda: self.value(depth),
        }
        return form.format(**{key: make() for key, make in makers.items() if f"{{{key}}}" in form})

    def block(self, depth, indent, extra=()):
        lines = []
        for _ in range(self.pick(range(1, 7))):
            simple = ["{name} = {v}"] * 5 + ["{v}"] * 4 + ["{name}.{attr} = {v}", "{name} += {v}"]
            simple += ["a, b = {v}", "a, *b = {v}", "{name}[{v}] = {w}", "del {name}[0]", *extra]
            if depth == 0 or self.chance.random() < 0.55:
                lines.append(indent + self.fill(self.pick(simple), self.pick([1, 1, 2])))
                continue
            in_loop, in_function = (
                [*extra, "break", "continue"],
                ["return {v}", "yield {v}", "raise"],
            )
            clauses, inner = self.pick(
                [
                    (["for {name} in {v}:"], in_loop),
                    (["for a, b in {v}:"], in_loop),
                    (["for {name} in range(100):"], in_loop),
                    (["while {v}:"], in_loop),
                    (["if {v}:", "elif {v}:", "else:"], extra),
                    (["if {v}:"], extra),
                    (["try:", "except {name}:", "finally:"], extra),
                    (["with {v} as {name}:"], extra),
                    (["with tf.GradientTape() as b:"], extra),
                    (["def {name}(self, a=1, *b, **c):"], in_function),
                    (["def {attr}(self, a: {v}):"], in_function),
                    ([f"@{{v}}\n{indent}def {{name}}(a, b):"], in_function),
                    ([f"@tf.function\n{indent}def {{name}}(*a):"], in_function),
                    (["class {name}({v}):"], ()),
                    (["class {name}(tf.keras.Model):"], ()),
                ]
            )
            for clause in clauses:
                lines.append(indent + self.fill(clause, 1))
                lines.append(self.block(depth - 1, indent + "    ", inner))
        return "\n".join(lines)


def program(seed):
    generator = Generator(seed)
    return {name: HEADER + generator.block(3, "") + "\n" for name in ("main.py", "other.py")}


if __name__ == "__main__":
    faults = {}
    for seed in range(*map(int, sys.argv[1:])):
        try:
            diagnose(Path("/generated"), program(seed))
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            faults.setdefault(f"{Path(last.filename).name}:{last.lineno} {error!r:.80}", seed)
    print(*(f"seed {seed}: {fault}" for fault, seed in faults.items()), sep="\n")
    sys.exit(bool(faults))
