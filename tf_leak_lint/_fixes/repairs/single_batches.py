"""`predict_on_batch` and `train_on_batch`, where they do what `predict` and `fit` did.

That is for one batch of dense arrays, and a model with none of Keras's options for its loops.
"""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.aliases import Alias
from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Write
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import External, class_of
from tf_leak_lint._analysis.domain.paths import Loop, calls_around, loops_around
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    Data,
    NoneValue,
    Plain,
    Rows,
    Unknown,
    Value,
)
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions import models
from tf_leak_lint._fixes.conditions.arrays import arrays_by_default, certain_arrays
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known, unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.reconfiguring import Reconfiguring, reconfigurings
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import extent, line_of
from tf_leak_lint._libraries.events import DrawsInput, Trains
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.events import (
    Compiles,
    MakesOptimizer,
    ReadsMetric,
    RunsModel,
    UsesModel,
)
from tf_leak_lint._libraries.keras.values import Model, Optimizer
from tf_leak_lint._libraries.tensorflow.events import Assigns
from tf_leak_lint._queries import batches, syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._rules.problem import Problem, quote, receiver_text
from tf_leak_lint._source import ir

_DEFAULT_BATCH = 32
_FIRST_TO_GIVE_ARRAYS = (2, 2)
_OF_PREDICT = ("verbose", "batch_size")
_OF_FIT = (*_OF_PREDICT, "epochs", "shuffle")
_KEPT_BY_FIT = ("x", "y", "sample_weight", "class_weight")
_MAY_SPLIT = "may get more rows than one batch, and then splits them"


def predict_on_batch(program: Program, call: Event, problem: Problem) -> Remedy:
    if reason := _misfit(call, "predict", ("x",), _OF_PREDICT):
        return Remedy(problem.help, None, [Obstacle(call.site, reason)])
    same, obstacles = calls.on_every_path(program, call)
    if (2, 0) <= program.runtime.series < _FIRST_TO_GIVE_ARRAYS:
        obstacles.append(Obstacle(call.site, known("would give a tensor on this version")))
    for event in same:
        found = [*_unlike_its_twin(program, event, ("x",)), *_split_by_predict(program, event)]
        obstacles += _on_path(program, event, found, is_alone=len(same) == 1)
    change = plans.CallInstead(extent(call.site.node), "predict_on_batch", _OF_PREDICT)
    plan = plans.Plan("Call `predict_on_batch`", call.site.unit.path, change)
    advice = f"call `{receiver_text(call)}.predict_on_batch(...)`"
    if batching := _batching(program, call):
        advice = f"{batching}; or {advice}" if obstacles else batching
    return Remedy(advice, plan, obstacles)


def train_on_batch(program: Program, call: Event, problem: Problem) -> Remedy:
    advice = f"call `{receiver_text(call)}.train_on_batch(...)`"
    if reason := _misfit(call, "fit", _KEPT_BY_FIT, _OF_FIT):
        return Remedy(advice, None, [Obstacle(call.site, reason)])
    unit, statement, node = call.site
    assert isinstance(node, ir.Call)
    same, obstacles = calls.on_every_path(program, call)
    instead = plans.CallInstead(extent(node), "train_on_batch", _OF_FIT)
    plan = plans.Plan("Call `train_on_batch`", unit.path, instead)
    are_single = all(_is_one_batch(program, event) for event in same)
    is_sliced = not are_single and all(map(_can_be_sliced, same))
    if is_sliced:
        given = dict(node.keywords).get("batch_size")
        size = unit.text(given) if given else str(_DEFAULT_BATCH)
        change = plans.CallOnEachBatch(statement.start, instead, size)
        plan = plans.Plan("Call `train_on_batch` on each batch", unit.path, change)
        advice += f" for every {quote(size) if given else size} rows"
    for event in same:
        found = [
            *_unlike_its_twin(program, event, _KEPT_BY_FIT[:3]),
            *_more_than_updates(program, event),
        ]
        if not is_sliced and not _is_one_batch(program, event):
            found.append(Obstacle(call.site, known(_MAY_SPLIT)))
        elif is_sliced and not _needs_no_shuffle(program, event):
            found.append(Obstacle(call.site, known(f"{_MAY_SPLIT} in a random order")))
        obstacles += _on_path(program, event, found, is_alone=len(same) == 1)
    return Remedy(advice, plan, obstacles)


def _misfit(
    call: Event, method: str, kept: tuple[str, ...], dropped: tuple[str, ...]
) -> Reason | None:
    """Why the call, as it is written, cannot be respelt."""
    node = call.site.node
    if not isinstance(node, ir.Call) or getattr(node.function, "name", "") != method:
        return unknown("may get more than a single batch of arrays")
    if calls.is_spread(node) or len(node.arguments) > min(len(kept), 2):
        return known("is given arguments that the other method does not take")
    for keyword, value in node.keywords:
        has_effect = any(isinstance(part, ir.Call) for part in syntax.walk(value))
        if keyword not in kept and (keyword not in dropped or has_effect):
            return known(f"is given `{keyword}`, which the other method does not take")
    return None


def _on_path(
    program: Program, event: Event, found: list[Obstacle], *, is_alone: bool
) -> list[Obstacle]:
    """A trial takes only the first steps, so it settles nothing for a path that is seldom taken."""
    if is_alone:
        return found
    caller = next((call.site for call in calls_around(event.path)), None)
    is_rare = program.count(event, for_time=True).passes < MANY
    return [
        Obstacle(site, known(reason.text) if is_rare else reason, elsewhere or caller)
        for site, reason, elsewhere in found
    ]


def _unlike_its_twin(program: Program, event: Event, data: tuple[str, ...]) -> Iterator[Obstacle]:
    site, model, results = event.site, event.subject, program.ask(Process).results
    assert isinstance(site.node, ir.Call) and isinstance(site.node.function, ir.Attribute)
    result = results.since(event.time, site.node)
    receiver = (result and results.value(result, site.node.function.value)) or model
    if not all(isinstance(one.base, (Model, Unknown, NoneValue)) for one in options(receiver)):
        yield Obstacle(site, known("is not always called on a Keras model"))
    elif not all(
        models.is_seen_whole(program, one)
        for one in options(receiver)
        if not isinstance(one.base, NoneValue)
    ):
        yield Obstacle(site, models.NOT_SEEN)
    owner = class_of(model)
    overridden = [name for each in (owner.order if owner else ()) for name in each.methods]
    if any(name == event.name or in_graphs.is_part_of_a_loop(name) for name in overridden):
        yield Obstacle(site, unknown("runs a step of the model's own, which may get other dtypes"))
    for compiling in program.settings(Compiles):
        if compiling.subject.base is model.base or isinstance(compiling.subject.base, Unknown):
            yield from _options_of(program, compiling, trains=event.name == "fit")
    for change in program.ask(reconfigurings):
        if _concerns(program, change, event):
            yield Obstacle(
                change.moment.site, unknown("sets what the two methods may read at other times")
            )
    given = [*event.arguments.positional, *filter(None, map(event.arguments.keywords.get, data))]
    if not all(map(program.ask(certain_arrays).are_arrays, given)):
        held = [leaf.base for value in given for leaf in leaves(program, value)]
        is_open = all(isinstance(base, (Data, NoneValue)) for base in held)
        yield Obstacle(site, Reason("is not known to get dense arrays", is_known=not is_open))


def _concerns(program: Program, change: Reconfiguring, event: Event) -> bool:
    """Whether it sets something on the compiled model or its optimizer, and not as a whole."""
    moment, model = change.moment, event.subject
    if not isinstance(moment, Write) or not isinstance(moment.cell.holder, Value):
        return False
    *_, owner = viewed_by(moment.cell.holder)
    if isinstance(owner, Optimizer):
        return event.name == "fit"
    compiled = [e.time for e in program.settings(Compiles) if e.subject.base is model.base]
    is_late = moment.time > max(compiled, default=moment.time) and event.name == "fit"
    return is_late and owner in models.layers_of(program, model)


def _options_of(program: Program, compiling: Event, *, trains: bool) -> Iterator[Obstacle]:
    given = compiling.arguments
    if (
        given.is_open
        or len(given.positional) > 3
        or not in_graphs.PLAIN_COMPILE.issuperset(given.keywords)
    ):
        yield Obstacle(compiling.site, unknown("has options that a single batch may not obey"))
    if not trains:
        return
    parts = [leaf.base for value in given.values() for leaf in leaves(program, value)]
    is_own = any(
        class_of(part) or not isinstance(part, (Plain, External, *KERAS_OBJECTS)) for part in parts
    )
    if is_own or any(isinstance(part, Unknown) for part in parts):
        yield Obstacle(compiling.site, unknown("is given what may need the casts that `fit` makes"))
    for made in program.settings(MakesOptimizer):
        settings = made.arguments
        is_plain = in_graphs.PLAIN_OPTIMIZER.issuperset(settings.keywords) and not settings.is_open
        if made.result in parts and not is_plain:
            yield Obstacle(made.site, unknown("has options that `fit` may act on as it ends"))


def _limit(event: Event, *, is_certain: bool) -> float | None:
    size = event.arguments.get(None, "batch_size")
    if size is None or (isinstance(size.base, NoneValue) and size.exact):
        return _DEFAULT_BATCH
    return None if is_certain and size.constant is None else size.estimate


def _is_one_batch(program: Program, event: Event, *, is_certain: bool = True) -> bool:
    """If not `is_certain`, command-line options are taken to have their defaults."""
    given, size = event.arguments.get(0, "x"), event.arguments.get(None, "batch_size")
    if given is None:
        return False
    if size is not None and size.base.operator == "len" and size.base.sources[0].base is given.base:
        return True
    rows = program.ask(certain_arrays if is_certain else arrays_by_default).most_rows(given)
    limit = _limit(event, is_certain=is_certain)
    return rows == 1 or (rows is not None and limit is not None and rows <= limit)


def _split_by_predict(program: Program, event: Event) -> Iterator[Obstacle]:
    """A minibatch whose size is an option may be split, which changes nothing for most models."""
    given = event.arguments.get(0, "x")
    if given is None or _is_one_batch(program, event):
        return
    is_minibatch = _is_one_batch(program, event, is_certain=False)
    if not is_minibatch or not models.treats_rows_apart(program, event.subject):
        is_large = bool(batches.rows_of(given) & {Rows.WHOLE, Rows.CHUNK})
        is_large |= _grows(program, given, event)
        yield Obstacle(event.site, Reason(_MAY_SPLIT, is_known=is_large))


def _grows(program: Program, given: Value, event: Event) -> bool:
    """Whether it is all of a list that every pass adds to."""
    if not (loops := loops_around(event.path)):
        return False
    parts = program.ancestry(
        [given], lambda v: isinstance(v, Alias) or v.layout.extent == v.sources[:1] != ()
    )
    return any(
        isinstance(part, Collection)
        and part.born < loops[-1].start
        and any(loops[-1].holds(write.time) for write in program.insertions(part))
        for part in parts
    )


def _can_be_sliced(event: Event) -> bool:
    _, statement, node = event.site
    if not isinstance(node, ir.Call) or not isinstance(statement, ir.Evaluate):
        return False
    written = [*node.arguments, *[value for name, value in node.keywords if name == "batch_size"]]
    are_plain = all(syntax.is_dotted(each) or isinstance(each, ir.Constant) for each in written)
    data = event.arguments.positional
    size = event.arguments.get(None, "batch_size")
    are_plain &= size is None or not any(isinstance(one.base, NoneValue) for one in options(size))
    if not are_plain or not data or not set(event.arguments.keywords) <= set(_OF_FIT):
        return False
    return not any(isinstance(one.base, Collection) for value in data for one in options(value))


def _needs_no_shuffle(program: Program, event: Event) -> bool:
    """One batch unless an option says otherwise, and then a random sample."""
    flag = event.arguments.get(None, "shuffle")
    parts = program.ancestry(event.arguments.positional[:1], lambda part: not part.layout.sampled)
    is_sample = any(part.layout.sampled for part in parts)
    is_asked = flag is not None and flag.constant is False
    return is_asked or (is_sample and _is_one_batch(program, event, is_certain=False))


def _more_than_updates(program: Program, event: Event) -> Iterator[Obstacle]:
    """What `fit` does beside: it logs, keeps a history, resets metrics and makes epochs."""
    results, model, given = program.ask(Process).results, event.subject.base, event.arguments
    verbose, epochs = given.get(None, "verbose"), given.get(None, "epochs")
    if verbose is None or verbose.constant != 0:
        yield Obstacle(event.site, known("prints the loss, which would then have to be logged"))
    if epochs is not None and epochs.constant != 1:
        yield Obstacle(event.site, known("may make an update for each of several epochs"))
    if not calls.is_discarded(event):
        yield Obstacle(event.site, known("gives a history, which is used"))
    reads = [read for name in ("history", "metrics") for read in results.reads_of(name)]
    sites = [results.site(read) for read, holder in reads if holder.base is model]
    compiled = [e for e in program.settings(Compiles) if e.subject.base is model]
    held = {
        leaf.base for e in compiled for v in e.arguments.values() for leaf in leaves(program, v)
    }
    sites += [read.site for read in program.events(ReadsMetric) if read.subject.base in held]
    sites += map(results.site, results.calls(".get_metrics_result".__eq__))
    sites += [
        other.site
        for other in program.events(RunsModel)
        if other.subject.base is model and other.name in in_graphs.RUNNING_MEANS
        if not calls.is_discarded(other)
    ]
    yield from (Obstacle(site, known("reads what `fit` keeps or resets")) for site in sites)


def _batching(program: Program, call: Event) -> str | None:
    """The better cure, where a loop goes through rows that are all at hand."""
    loop, given = next(iter(loops_around(call.path)), None), call.arguments.get(0, "x")
    if loop is None or given is None or not batches.is_one_row(program, given):
        return None
    if not _goes_through_rows(program, loop, given) or batches.is_fed_back(
        program, given, call.result, loop
    ):
        return None
    where = line_of(loop.site.unit, loop.site.node.start, call.site)
    once = f"`{call.name}`"
    return f"the loop at {where} has all its rows at hand: stack them, and call {once} once on all"


def _changes_a_model(program: Program, loop: Loop) -> bool:
    return any(not isinstance(event, RunsModel) for event in program.within(loop, UsesModel))


def _goes_through_rows(program: Program, loop: Loop, given: Value) -> bool:
    if loop.iterable is None or loop.over in (
        LoopKind.BATCHES,
        LoopKind.FRAMEWORK,
        LoopKind.ENDLESS,
    ):
        return False
    if program.within(loop, DrawsInput, Trains, Assigns) or _changes_a_model(program, loop):
        return False
    made_from = list(program.ancestry([given], lambda part: loop.holds(part.born)))
    if any(part.fresh and loop.holds(part.born) for part in made_from):
        return False
    is_item = any(
        getattr(part, "loop", None) is loop and batches.is_data(part) for part in made_from
    )
    return is_item or any(
        part.operator == INDEXED and loop.holds(part.born) and program.varies(part, loop)
        for part in made_from
    )
