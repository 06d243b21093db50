"""`predict_on_batch` and `train_on_batch`, where they do what `predict` and `fit` did."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tf_leak_lint._analysis.domain.cardinality import Over
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import class_of, definition_of
from tf_leak_lint._analysis.domain.paths import Loop, loops_around
from tf_leak_lint._analysis.domain.values import INDEXED, Rows, Value
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.arrays import Arrays
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import extent, line_of
from tf_leak_lint._libraries.events import DrawsInput
from tf_leak_lint._libraries.keras import parts
from tf_leak_lint._libraries.keras.events import Evaluates, RunsModel
from tf_leak_lint._libraries.keras.in_graphs import OWN_STEPS
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries import batches, syntax
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import quote, receiver_text
from tf_leak_lint._source import ir

RUNNING_MEANS = ("train_on_batch", "test_on_batch")  # which they return, before Keras 3.15
_READS_METRICS = re.compile(r"\.get_metrics_result\(")
_DEFAULT_BATCH = 32
_FIRST_TO_GIVE_ARRAYS = (2, 2)
_OF_PREDICT = ("verbose", "batch_size")
_OF_FIT = (*_OF_PREDICT, "epochs", "shuffle")
_KEPT_BY_FIT = ("x", "y", "sample_weight", "class_weight")
_MIXES_ROWS = re.compile(
    r"reduce_|moments|\.(mean|sum|std|max|min)\(|axis\s*=\s*0|training\s*=\s*True"
)


def _arrays(program: Program) -> Arrays:
    return Arrays(program, program.ask(Tracer).results)


def _arrays_by_default(program: Program) -> Arrays:
    return Arrays(program, program.ask(Tracer).results, trusts_defaults=True)


def advice_for(call: Event) -> str:
    model = receiver_text(call)
    instead = f"`{model}.{'train' if call.name == 'fit' else 'predict'}_on_batch(...)`"
    if isinstance(call, Evaluates):
        instead = f"`{model}.reset_metrics()` and then `{model}.test_on_batch(...)`"
    return f"call {instead} for a single batch of arrays"


def predict_on_batch(program: Program, call: Event) -> Remedy:
    if isinstance(call, Evaluates):
        return Remedy(advice_for(call))
    advice = _batching(program, call) or f"call `{receiver_text(call)}.predict_on_batch(...)`"
    doubt = _doubt(program, call, ("x",), _OF_PREDICT) or next(
        _doubts_of_predict(program, call), None
    )
    if doubt is not None:
        is_batched = "predict_on_batch" not in advice
        return Remedy(advice if is_batched else f"{advice} if it gets one batch of arrays: {doubt}")
    change = plans.CallInstead(extent(call.site.node), "predict_on_batch", _OF_PREDICT)
    return Remedy(advice, plans.Plan("Call `predict_on_batch`", call.site.unit.path, change))


def train_on_batch(program: Program, call: Event) -> Remedy:
    advice = f"call `{receiver_text(call)}.train_on_batch(...)`"
    doubt = _doubt(program, call, _KEPT_BY_FIT, _OF_FIT) or next(
        _doubts_of_fit(program, call), None
    )
    unit, statement, node = call.site
    instead = plans.CallInstead(extent(node), "train_on_batch", _OF_FIT)
    events = calls.on_every_path(program.ask(Tracer), call)
    if doubt is None and all(_fits_one_batch(program, event) for event in events):
        return Remedy(advice, plans.Plan("Call `train_on_batch`", unit.path, instead))
    given = dict(node.keywords).get("batch_size") if isinstance(node, ir.Call) else None
    size = unit.text(given) if given else str(_DEFAULT_BATCH)
    if doubt is None and all(_can_be_sliced(program, event) for event in events):
        change = plans.CallOnEachBatch(statement.start, instead, size)
        plan = plans.Plan("Call `train_on_batch` on each batch", unit.path, change)
        return Remedy(f"{advice} for every {quote(size) if given else size} rows", plan)
    doubt = doubt or (
        f"`fit` makes several if it gets more than {'`batch_size`' if given else size} rows"
    )
    return Remedy(f"{advice}, which makes one update and returns the loss: {doubt}")


def _can_be_sliced(program: Program, event: Event) -> bool:
    """One batch unless an option says otherwise, and a random sample, so it needs no shuffle."""
    _, statement, node = event.site
    if not isinstance(node, ir.Call) or not isinstance(statement, ir.Evaluate):
        return False
    written = [*node.arguments, *[value for name, value in node.keywords if name == "batch_size"]]
    are_plain = all(syntax.is_dotted(each) or isinstance(each, ir.Constant) for each in written)
    data = event.arguments.positional
    if not are_plain or not data or not set(event.arguments.keywords) <= set(_OF_FIT):
        return False
    if any(isinstance(one.base, Collection) for value in data for one in options(value)):
        return False
    rows = program.ask(_arrays_by_default).most_rows(data[0])
    size = event.arguments.get(None, "batch_size")
    limit = _DEFAULT_BATCH if size is None else size.estimate
    parts = program.ancestry(data[:1], lambda part: not part.layout.sampled)
    is_sample = any(part.layout.sampled for part in parts)
    return is_sample and rows is not None and limit is not None and rows <= limit


def _doubt(
    program: Program, call: Event, kept: tuple[str, ...], dropped: tuple[str, ...]
) -> str | None:
    tracer, node = program.ask(Tracer), call.site.node
    if not isinstance(node, ir.Call) or getattr(node.function, "name", "") not in (
        "predict",
        "fit",
    ):
        return "here it is called in another way"
    if calls.is_spread(node) or len(node.arguments) > min(len(kept), 2):
        return "here it is given other arguments too"
    for keyword, value in node.keywords:
        has_effect = any(isinstance(part, ir.Call) for part in syntax.walk(value))
        if keyword not in kept and (keyword not in dropped or has_effect):
            return f"that takes no `{keyword}`"
    assert isinstance(node.function, ir.Attribute)
    receivers = [
        tracer.results.value(each, node.function.value) for each in tracer.results.of(node)
    ]
    are_models = all(
        v and isinstance(one.base, Model) for v in receivers for one in options(v or call.result)
    )
    if not are_models:
        return f"`{receiver_text(call)}` is not known always to be a Keras model"
    on_every_path = calls.on_every_path(tracer, call)
    if not on_every_path:
        return "what other callers give it is not known"
    for event in on_every_path:
        owner = class_of(event.subject)
        for step in filter(owner.defines, OWN_STEPS[node.function.name]) if owner else ():
            return f"the model's own `{step}` would get its data in another form"
        data = [
            *event.arguments.positional,
            *filter(None, map(event.arguments.keywords.get, kept[:3])),
        ]
        if not all(map(program.ask(_arrays).are_arrays, data)):
            return f"what it gets{_on_path(event, call)} is not known to be arrays"
    return None


def _on_path(event: Event, call: Event) -> str:
    caller = getattr(event.path, "site", None)
    is_call = caller is not None and isinstance(caller.node, ir.Call) and event is not call
    return (
        f" from {line_of(caller.unit, caller.node.start, call.site)}" if caller and is_call else ""
    )


def _fits_one_batch(program: Program, event: Event) -> bool:
    given, size = event.arguments.get(0, "x"), event.arguments.get(None, "batch_size")
    if given is None:
        return False
    limit = _DEFAULT_BATCH if size is None else size.constant
    rows = program.ask(_arrays).most_rows(given)
    return rows == 1 or (rows is not None and isinstance(limit, int) and rows <= limit)


def _doubts_of_predict(program: Program, call: Event) -> Iterator[str]:
    series = program.runtime.series
    if (2, 0) <= series < _FIRST_TO_GIVE_ARRAYS:
        yield "on this version it gives a tensor"
    for event in calls.on_every_path(program.ask(Tracer), call):
        given = event.arguments.get(0, "x")
        if given is None or _fits_one_batch(program, event):
            continue
        if (size := event.arguments.get(None, "batch_size")) is not None:
            if not _is_length_of(size, given):
                yield "`batch_size` may split what it gets here"
            continue
        rows, entry = batches.rows_of(given), entry_of(event)
        is_hot = program.count(event, for_time=True).passes >= HOT
        is_small = batches.is_small(given) or (
            is_hot and not (entry and batches.comes_from_caller(program, [given], entry))
        )
        if rows & {Rows.WHOLE, Rows.CHUNK} or not is_small:
            yield f"what it gets{_on_path(event, call)} may be a whole data set"
        elif _may_mix_rows(program, event.subject):
            yield "the model may give other results for larger batches"


def _is_length_of(size: Value, given: Value) -> bool:
    return size.base.operator == "len" and size.base.sources[0].base is given.base


def _may_mix_rows(program: Program, model: Value) -> bool:
    for layer in parts.layers_of(program.heap, model):
        owners = layer.of_class.order if layer.of_class else []
        code = [
            (owner.site.unit, owner.methods["call"]) for owner in owners if "call" in owner.methods
        ]
        given = filter(None, map(definition_of, layer.settings.values()))
        code += [(function.frame.unit, function.definition) for function in given]
        if any(_MIXES_ROWS.search(unit.code[f.start : syntax.end_of(f)]) for unit, f in code):
            return True
    return False


def _doubts_of_fit(program: Program, call: Event) -> Iterator[str]:
    tracer = program.ask(Tracer)
    if not calls.is_discarded(call):
        yield "the history that `fit` returns is used here"
    events = calls.on_every_path(tracer, call)
    models = {event.subject.base for event in events}
    if any(holder.base in models for holder, *_ in tracer.holders_of("history")):
        yield "the model's `history` is read"
    others = [e for e in program.events(RunsModel) if e.subject.base in models]
    is_read = any(holder.base in models for holder, *_ in tracer.holders_of("metrics"))
    if (
        is_read
        or tracer.mentions(_READS_METRICS)
        or any(event.name in RUNNING_MEANS and not calls.is_discarded(event) for event in others)
    ):
        yield "on some versions it does not reset the metrics, which are read"
    for event in events:
        epochs = event.arguments.get(None, "epochs")
        if epochs is not None and epochs.constant != 1:
            yield "`fit` may make several here, one for each epoch"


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


def _goes_through_rows(program: Program, loop: Loop, given: Value) -> bool:
    if loop.iterable is None or loop.over in (Over.BATCHES, Over.FRAMEWORK, Over.ENDLESS):
        return False
    if program.within(loop, DrawsInput):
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
