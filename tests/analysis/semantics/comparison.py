"""Compares what CPython does with a program with what the interpreter makes of it.

python -m tests.analysis.semantics.comparison FIRST_SEED LAST_SEED    # a longer run than CI makes
"""

import builtins
import contextlib
import random
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

from tests.analysis.semantics.programs import program
from tf_leak_lint._analysis.domain.heap import Heap
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Number, String, Union
from tf_leak_lint._analysis.interpreter import entry_points
from tf_leak_lint._analysis.interpreter.evaluation import Evaluation
from tf_leak_lint._analysis.interpreter.workspace import Workspace
from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._checking.surroundings import Surroundings
from tf_leak_lint._libraries import registry
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.options import Options
from tf_leak_lint._source import ir
from tf_leak_lint._source.deep_stack import on_deep_stack

RUNS = 24  # of each program, on different inputs
STEPS = 200
PATH = Path(Path.cwd().anchor, "no such folder", "main.py")
TYPES = {NoneValue: type(None), Boolean: bool, Number: (int, float), String: str}


def real_values(code, seed):
    """For each call of `seen`, by its number, the values that some run gave it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        compiled = compile(code, "main.py", "exec")
    found = defaultdict(dict)
    for run in range(RUNS):
        _run(compiled, random.Random(seed * RUNS + run), found)
    return {number: list(values.values()) for number, values in found.items()}


def _run(compiled, chance, found):
    steps = STEPS

    def seen(number, value):
        nonlocal steps
        steps -= 1
        if steps < 0:
            raise GeneratorExit  # no `except Exception` stops it, and a closing generator is quiet
        found[number][repr(value)] = value

    def may_fail():
        if chance.random() < 0.1:
            raise ValueError

    world = SimpleNamespace(
        Failure=ValueError,
        flip=lambda: chance.random() < 0.5,
        items=lambda: [chance.randrange(3) for _ in range(chance.randrange(4))],
        may_fail=may_fail,
        seen=seen,
        suppress=contextlib.suppress,
        settings=SimpleNamespace(x=chance.random() < 0.5, y=chance.randrange(3)),
    )
    names = {"__builtins__": {**vars(builtins), "__import__": lambda *_: world}}
    with contextlib.suppress(Exception, GeneratorExit):
        exec(compiled, names)
    steps = -1


def evaluate(code):
    """The interpreter's run of the top level, which is all that CPython runs."""
    sources = Sources({PATH: code})
    units = Units(sources, None)
    surroundings = Surroundings(units, ImportGraph(Modules(sources, ())), Options())

    def run():
        workspace = Workspace(surroundings, registry())
        evaluation = Evaluation(units.get(PATH), 0, Heap(0, {}), workspace)
        entry_points.run_top_level(evaluation)
        return evaluation

    return on_deep_stack(run)


def abstract_values(code):
    """For each call of `seen` that the interpreter reached, by its number, what it was given."""
    latest, found = {}, defaultdict(list)
    for _, node, value in evaluate(code).results:
        latest[node] = value
        if isinstance(node, ir.Call) and getattr(node.function, "id", "") == "seen":
            number, shown = node.arguments
            found[number.value].append(latest[shown])
    return found


def admits(value, real):
    if value.constant is not None:
        return value.constant == real
    if not value.exact:
        return True
    if isinstance(value.base, Union):
        return any(admits(option, real) for option in value.base.sources)
    return isinstance(real, TYPES.get(type(value.base), object))


def compare(code, seed=0):
    """The disagreements, and how many calls of `seen` ran and were given a certain value."""
    abstract, wrong, counts = abstract_values(code), [], Counter()
    for number, reals in real_values(code, seed).items():
        values = abstract.get(number, [])
        counts["ran"] += 1
        counts["certain"] += not any(admits(value, object()) for value in values)
        if not values:
            wrong.append(f"seen({number}) ran, and was taken for unreachable")
        wrong += [
            f"seen({number}) got {real!r}, not {[one.constant or one.base.types for one in values]}"
            for real in reals
            if values and not any(admits(value, real) for value in values)
        ]
    return wrong, counts


def main(first, last):
    total, failures = Counter(), 0
    for seed in range(first, last + 1):
        wrong, counts = compare(program(seed), seed)
        total += counts
        failures += bool(wrong)
        if wrong:
            print(f"seed {seed}: {wrong[0]}", flush=True)
    print(f"{failures} of {last - first + 1} programs disagree")
    print(f"{total['ran']} calls of `seen` ran; the value was certain at {total['certain']}")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
