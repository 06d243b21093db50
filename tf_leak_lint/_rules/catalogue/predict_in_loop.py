from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis import batches
from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.repetition import Repetition
from tf_leak_lint._analysis.values import Value
from tf_leak_lint._knowledge.vocabulary import Effect, Style
from tf_leak_lint._rules import steps, traces
from tf_leak_lint._rules.problem import Problem, receiver_text
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.repairs.predict_on_batch import use_predict_on_batch
from tf_leak_lint._rules.thresholds import ENDLESS_REPEAT, HOT


@rule("TFL203", "predict-in-loop", run_kinds=("pipelines",))
def predict_in_loop(program: Program) -> Iterator[Problem]:
    """`predict` or `evaluate` is called for each step, frame, file or request.

    They are made for a whole data set. Each call sets up an input pipeline and its callbacks, which
    takes far longer than a small batch does, and some versions never free that pipeline.

    A call once per epoch or fold on a whole data set, a call in a rarely taken branch and a call in
    graph mode are not reported.

    Instead: make `tf.function(model)` once and call that. For a single batch, `predict_on_batch`
    and `test_on_batch` are drop-in replacements that do not leak. A plain `model(x)` runs eagerly,
    which is slow too.
    """
    for call in program.model_events(Effect.PREDICTS, Effect.EVALUATES):
        given = steps.model_input(call)
        if given is None or not program.is_eager(call):
            continue
        repeats = program.repeats(call, call.subject, for_time=True)
        if repeats.passes >= HOT and _is_per_step(program, call, given, repeats):
            model = receiver_text(call)
            advice = f"call `{model}.test_on_batch(...)`"
            if call.effect is Effect.PREDICTS:
                advice = f"call `{model}.predict_on_batch(...)` for a single batch"
                if not program.events(Effect.LEAVES_BACKEND):
                    compiled = traces.compiled_form(program, call, repeats, model)
                    advice += f", or make {compiled} once and call that"
            yield Problem(
                call,
                repeats.loops,
                f"`{call.name}` sets up a new input pipeline for every call",
                advice,
                use_predict_on_batch(call),
            )


def _is_per_step(program: Program, call: Event, given: Value, repeats: Repetition) -> bool:
    if steps.is_per_epoch(program, repeats):
        return batches.is_small(given) and steps.is_often(repeats)
    if batches.is_small(given):
        return True
    innermost = repeats.loops[0]
    is_stream = innermost.style in (Style.WHILE, Style.IMPLICIT, Style.BATCHES, Style.STRIDE)
    if any(batches.is_next_input(program, given, loop) for loop in repeats.loops):
        is_per_file = not batches.is_whole(given) or batches.is_loaded_within(
            given, repeats.loops[-1]
        )
        return is_per_file and (call.effect is Effect.PREDICTS or is_stream)
    if batches.is_fed_back(program, given, call.result, innermost):
        return not batches.is_whole(given)
    is_endless = innermost.passes >= ENDLESS_REPEAT and (innermost.known or is_stream)
    return is_endless and not batches.is_whole(given)
