"""Fixes for input pipelines that are wrong. They correct all of the fault."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Write
from tf_leak_lint._analysis.domain.objects import Frame
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, by_hand, known, unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import correction, extent
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.events import MakesDataset
from tf_leak_lint._libraries.tensorflow.values import Dataset, dataset_of
from tf_leak_lint._queries import datasets, syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import during
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._source import ir

_SPLITS = ("take", "skip")
_KEEP_ROWS = ("filter", "prefetch", "with_options")  # after a `map`, a row may be far larger


def shuffle_once(program: Program, split: Event, problem: Problem) -> Remedy:
    """The order is fixed before the split, and the training part is shuffled again after it."""
    shuffle = problem.culprit
    assert isinstance(shuffle, Dataset) and shuffle.made is not None
    made, node = shuffle.made, shuffle.made.site.node

    def held_by(reason: Reason) -> Remedy:
        return Remedy(problem.help, None, [Obstacle(made.site, reason)])

    if program.in_graph_mode(made):
        return held_by(known("needs a `seed` in graph mode, where that option does nothing"))
    if shuffle.stage != "shuffle" or datasets.reshuffler(shuffle.upstream[0], split):
        return held_by(by_hand("is not the one `shuffle` that alone reorders the data"))
    if loops_around(made.path):
        return held_by(known("is made on each pass, and so would still give a new split on each"))
    if not all(in_graphs.has_fixed_order(stage.stage) for stage in shuffle.upstream[0].stages()):
        return held_by(unknown("is given rows that may come in another order each time"))
    part = _training_part(program, shuffle)
    if part is None or part.made is None:
        return held_by(by_hand("is not seen to feed just one part that is trained on"))
    size = next(iter(calls.arguments_of(node)), None) if isinstance(node, ir.Call) else None
    is_near = made.site.unit is split.site.unit is part.made.site.unit
    is_near &= made.site.statement.scope == part.made.site.statement.scope
    if not is_near or size is None or not isinstance(node, ir.Call) or len(node.arguments) > 2:
        return held_by(by_hand("stands too far from the split to be changed with it"))
    if not node.arguments:
        size = dict(node.keywords).get("buffer_size", size)
    (same, obstacles), (parts, _) = (calls.on_every_path(program, e) for e in (made, part.made))
    if len(same) > 1 or len(parts) > 1:
        obstacles.append(Obstacle(made.site, known("serves other pipelines too")))
    changes: list[plans.Change] = [
        plans.SetKeyword(extent(node), "reshuffle_each_iteration", "False")
    ]
    pipelines = program.ask(datasets.Pipelines)
    later = [stage for stage in pipelines.after(part) if stage in pipelines.trained_on]
    if not any(stage.reshuffles for stage in later):
        obstacles += _resting_on_order(later)
        seed = dict(node.keywords).get("seed") or next(iter(node.arguments[1:]), None)
        copied = [size, *([seed] if seed else [])]
        if not all(_is_steady(program, each, made, part.made) for each in copied):
            obstacles.append(
                Obstacle(made.site, by_hand("has arguments that change before the split"))
            )
        again = f"shuffle({', seed='.join(map(made.site.unit.text, copied))})"
        changes.append(plans.CallOnResult(extent(part.made.site.node), again))
    title = "Shuffle once before the split, and the training part after it"
    return Remedy(problem.help, correction(title, made, plans.Together(tuple(changes))), obstacles)


def _resting_on_order(stages: list[Dataset]) -> Iterator[Obstacle]:
    for stage in stages:
        if stage.made and (len(stage.upstream) > 1 or not in_graphs.treats_rows_apart(stage.stage)):
            yield Obstacle(stage.made.site, known("rests on the order of the rows"))


def _is_steady(program: Program, node: ir.Node, first: Event, second: Event) -> bool:
    """Whether the expression gives the same at both. A data set's own length stays the same."""
    names = set(map(ir.name_of, syntax.walk(node)))
    writes = [w for w in during(program.writes, first.time, second.time) if w.cell.name in names]
    return all(write.value.base is first.result for write in writes)


def _training_part(program: Program, shuffle: Dataset) -> Dataset | None:
    """The last `take` or `skip` on the one way from the shuffle to training."""
    pipelines, stage, part = program.ask(datasets.Pipelines), shuffle, None
    while stage not in pipelines.trained_on_directly:
        onward = [each for each in pipelines.trained_on if stage in each.upstream]
        if len(onward) != 1 or onward[0].stage not in (*_SPLITS, *_KEEP_ROWS):
            break
        stage = onward[0]
        part = stage if stage.stage in _SPLITS else part
    is_split_again = part and any(s.stage == "skip" for s in pipelines.after(part))
    return None if is_split_again else part


def assign_result(program: Program, made: Event, problem: Problem) -> Remedy:
    """To the name or attribute that the chain of methods starts from."""
    advice = f"{problem.help} if it is meant to apply"
    _, statement, node = made.site
    chain, last = [], made.result
    while isinstance(node, ir.Call) and isinstance(node.function, ir.Attribute):
        chain.append(node.function.name)
        node = node.function.value
    if problem.culprit is None or not chain or not syntax.is_dotted(node):
        return Remedy(advice, None, [Obstacle(made.site, by_hand("has no name to assign to here"))])
    same, obstacles = calls.on_every_path(program, made)
    assert isinstance(last, Dataset)
    if not all(map(in_graphs.keeps_elements, chain)):
        reason = known("would give other elements than the code that follows now gets")
        obstacles.append(Obstacle(made.site, reason))
    for event in same:
        obstacles += _not_only_trained_on(program, event, node)
    change = plans.AssignResult(statement.start, extent(node))
    plan = correction("Assign the result", made, change)
    return Remedy(advice if obstacles else problem.help, plan, obstacles)


def _not_only_trained_on(program: Program, made: Event, target: ir.Node) -> Iterator[Obstacle]:
    """The target must be the data set's one name, and training all that it is used for."""
    results, pipelines = program.ask(Process).results, program.ask(datasets.Pipelines)
    result = results.since(made.time, made.site.node)
    data = dataset_of(results.value(result, target)) if result else None
    names = [w for w in program.writes if data and data in _held_by(program, w)]
    is_own = len(names) == 1 and _assigns(names[0], made, target)
    if data is None or not is_own or loops_around(made.path) != loops_around(names[0].path):
        yield Obstacle(made.site, known("is not on the one name under which the data is used"))
        return
    later = [
        s
        for s in pipelines.after(data)
        if s.made and s.made.site.statement is not made.site.statement
    ]
    for stage in later:
        assert isinstance(stage.made, MakesDataset)
        if stage.made.time < made.time or stage not in pipelines.trained_on:
            yield Obstacle(stage.made.site, known("relies on the data as it is"))
    yield from _resting_on_order(later)
    for drawn in pipelines.passes_over(data):
        loop = next(iter(loops_around(drawn.path)), None)
        subject = getattr(loop and loop.site.node, "subject", None)
        if subject is None or not syntax.is_dotted(subject):
            yield Obstacle(drawn.site, unknown("may pair the rows with others by their order"))
    if data not in pipelines.trained_on or data in pipelines.scored_on:
        yield Obstacle(made.site, unknown("is on data that is not seen to serve training alone"))


def _held_by(program: Program, write: Write) -> list[object]:
    return [leaf.base for leaf in leaves(program, write.value)]


def _assigns(write: Write, made: Event, target: ir.Node) -> bool:
    """By a plain assignment, which for a variable is in the same function."""
    if not isinstance(write.statement, ir.Assign) or write.value.base is not dataset_of(
        write.value
    ):
        return False
    if isinstance(target, ir.Attribute):
        return write.cell.name == target.name and not isinstance(write.cell.holder, Frame)
    is_near = write.unit is made.site.unit and write.statement.scope == made.site.statement.scope
    return is_near and write.cell.name == getattr(target, "id", None)
