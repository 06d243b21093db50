"""`random`."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Picked
from tf_leak_lint._analysis.domain.cardinality import Cardinality
from tf_leak_lint._analysis.domain.collections import Series, alike
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.values import Layout, Number, Rows, Value
from tf_leak_lint._analysis.interpreter import containers
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import DrawsRandom

library = Library("random")
SAMPLE = Layout(Rows.BATCH, sampled=True)


def drawn(call: Call, result: Value) -> Value:
    call.record(DrawsRandom).result = result
    return result


@library.function("random.{random,uniform,gauss,normalvariate,betavariate,expovariate,triangular}")
def number(call: Call) -> Value:
    return drawn(call, Number(call.now, call.inputs, is_float=True, fresh=True))


@library.function("random.{randint,randrange}")
def whole_number(call: Call) -> Value:
    bounds = [value.estimate for value in call.arguments.positional[:2]]
    low, high = ([0, *bounds] if len(bounds) == 1 else [*bounds, None, None])[:2]
    distinct = 0 if low is None or high is None else high - low + 1
    return drawn(call, Number(call.now, call.inputs, fresh=True, distinct=distinct))


@library.function("random.choice")
def _choice(call: Call) -> Value:
    m, among = call.machine, call.argument(0, "seq")
    choice = call.unknown(SAMPLE, fresh=True)
    if among is None or not isinstance(among.base, Series):
        return drawn(call, choice)
    item = containers.any_item(m, among, call.node)
    return drawn(call, Picked(m.now, item, choice, containers.measure(m, among).size))


@library.function("random.{sample,choices}")
def _sample(call: Call) -> Value:
    choice = call.unknown(SAMPLE, fresh=True)
    m, among = call.machine, call.argument(0, "population")
    item: Value = m.unknown(choice)
    if among is not None and isinstance(among.base, Series):
        item = Picked(m.now, containers.any_item(m, among, call.node), choice)
    contents = alike(call.now, item, Cardinality(call.number(1, "k")))
    return drawn(call, Series(call.now, (choice,), contents, SAMPLE))


@library.function("random.shuffle")
def _shuffle(call: Call) -> Value:
    return drawn(call, call.unknown())


def generator_of(module: str) -> Hook:
    """A generator has the functions of its module. One seeded in traced code is meant to repeat."""

    def hook(call: Call) -> Value:
        m = call.machine
        is_fixed = m.context.mode is Mode.TRACED and bool(call.inputs)
        return m.unknown(*call.inputs) if is_fixed else m.external(module)

    return hook


library.function("random.{Random,SystemRandom}")(generator_of("random"))
