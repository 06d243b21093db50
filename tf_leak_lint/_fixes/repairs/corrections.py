"""Fixes for wrong results, where the right code is certain. They change what is computed."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import calls_around
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import extent
from tf_leak_lint._libraries.tensorflow.events import open_tapes
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries import datasets, syntax, tapes
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir


def _correction(title: str, event: Event, change: plans.Change) -> plans.Plan:
    return plans.Plan(title, event.site.unit.path, change, changes_results=True)


def shuffle_once(shuffle: Dataset, split: Event) -> plans.Plan | None:
    made = shuffle.made
    if made is None or shuffle.stage != "shuffle" or made.site.unit is not split.site.unit:
        return None
    node = made.site.node
    is_only_one = datasets.reshuffler(shuffle.upstream[0], split) is None
    if not is_only_one or not isinstance(node, ir.Call) or len(node.arguments) > 2:
        return None
    change = plans.SetKeyword(extent(node), "reshuffle_each_iteration", "False")
    return _correction("Shuffle once, before the split", made, change)


def assign_result(made: Event) -> plans.Plan | None:
    """To the name or attribute that the chain of methods starts from."""
    _, statement, node = made.site
    methods = []
    while isinstance(node, ir.Call) and isinstance(node.function, ir.Attribute):
        methods.append(node.function.name)
        node = node.function.value
    if not methods or not syntax.is_dotted(node) or not _is_assignable(made, node):
        return None
    return _correction("Assign the result", made, plans.AssignResult(statement.start, extent(node)))


def _is_assignable(made: Event, node: ir.Node) -> bool:
    """Assigning would make a global name local."""
    function = next((call.function for call in calls_around(made.path)), None)
    if not isinstance(node, ir.Name) or function is None or not made.site.statement.scope:
        return True
    return node.id in function.locals or node.id in function.globals


def pass_training(program: Program, call: Event) -> plans.Plan | None:
    """A helper that also evaluates needs a parameter instead."""
    same = calls.on_every_path(program.ask(Tracer), call)
    if not same or not all(_is_trained_at(program, event) for event in same):
        return None
    for owner in filter(None, [class_of(event.subject) for event in same]):
        forward = next(
            (each.methods["call"] for each in owner.order if "call" in each.methods), None
        )
        if owner.defines("__call__") or (forward and forward.double_star is None and forward.star):
            return None
    change = plans.SetKeyword(extent(call.site.node), "training", "True")
    return _correction("Pass `training=True`", call, change)


def _is_trained_at(program: Program, call: Event) -> bool:
    return any(
        call.subject.base in tapes.differentiated(program, gradient)
        for tape in open_tapes(call.context)
        if tapes.is_train_step(program, tape)
        for gradient in tapes.gradients_from(program, tape)
    )


def respell_rate(event: Event) -> plans.Plan | None:
    node = event.site.node
    is_keyword = isinstance(node, ir.Call) and any(name == "lr" for name, _ in node.keywords)
    if not is_keyword and not isinstance(node, ir.Attribute):
        return None
    change = plans.Rename(extent(node), "lr", "learning_rate")
    return _correction("Write `learning_rate`", event, change)
