"""TensorFlow's many spellings, and the names that give its version and its mode away."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from tf_leak_lint._analysis.domain.conditions import Decision, Predicate
from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._analysis.interpreter import branches, comparisons
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.tensorflow import events

library = Library("tensorflow")
library.costly_names |= {"function", "GradientTape", "Session", "InteractiveSession", "Saver"}
library.costly_names |= {"from_tensor_slices", "from_generator", "make_one_shot_iterator", "assign"}
library.unbound_names["tf"] = "tensorflow"
for _pattern, _name in (
    (r"tensorflow(_core)?", "tf"),
    (r"tf\.python\.(ops|framework)\.\w+_ops", "tf"),
    (r"tf\.python\.(framework\.ops|eager\.(backprop|def_function)|client\.session)", "tf"),
    (r"tf(\.compat\.v[12]|\.python|\.contrib\.eager)+", "tf"),
    (r"tf\.contrib\.data", "tf.data"),
    (r"tf\.(optimizers|losses|metrics)\.([A-Z]\w*)", r"keras.\1.\2"),
):
    library.respell(_pattern, _name)
_BUILD_GRAPHS = ("variable_scope", "get_variable", "placeholder", "train.get_or_create_global_step")


@cache
def op_table(column: str) -> frozenset[str]:
    """A column of the table that scripts/generate_op_table.py writes."""
    return frozenset(json.loads(Path(__file__).with_name("op_table.json").read_bytes())[column])


def note_version(call: Call) -> None:
    """For a mention of any of TensorFlow's names."""
    name = call.name.partition(".")[2]
    if name.removeprefix("compat.v1.") in _BUILD_GRAPHS:
        call.record(events.HintsAtGraphMode)
    if name in op_table("only_in_version_1") or name.startswith("contrib."):
        call.record(events.NamesVersion).major = "1"
    elif name in op_table("only_in_version_2"):
        call.record(events.NamesVersion).major = "2"


def recording(kind: type[Event]) -> Hook:
    def record(call: Call) -> Value:
        call.record(kind)
        return NoneValue(call.now, ())

    return record


library.function("tf.disable_{eager_execution,v2_behavior}")(recording(events.DisablesEager))
library.function("tf.enable_{eager_execution,v2_behavior}")(recording(events.EnablesEager))
library.function("tf.{random.set_seed,set_random_seed,random.set_random_seed}")(
    recording(events.SetsSeed)
)


@library.function("tf.config.{,experimental_}run_functions_eagerly")
def _run_eagerly(call: Call) -> Value:
    switch = call.argument(0, "run_eagerly")
    if switch is not None and switch.constant:
        call.record(events.RunsFunctionsEagerly)
    return NoneValue(call.now, ())


@library.function("tf.{executing_eagerly,eager.context.executing_eagerly}")
def _executing_eagerly(call: Call) -> Value:
    m = call.machine
    names = m.events.get(events.NamesVersion, ())
    may_be_graph = events.DisablesEager in m.events or any(
        isinstance(name, events.NamesVersion) and name.major == "1" for name in names
    )
    verdict = comparisons.assume(m, call.subject, Predicate.TRUTH, ())
    if m.context.mode is Mode.TRACED or events.entered_graph(m.context) is not None:
        verdict = Decision(False)
    elif m.context.mode is Mode.EAGER and not may_be_graph:
        verdict = Decision(True)
    return branches.boolean(m, verdict)
