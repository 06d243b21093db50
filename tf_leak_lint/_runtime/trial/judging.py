"""Decide whether a changed program trains the same as the original."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tf_leak_lint._checking.places import place
from tf_leak_lint._output.wording import counted
from tf_leak_lint._runtime.trial.distances import LOOKAHEAD, amount
from tf_leak_lint._runtime.trial.outputs import compare_outputs, described, printed_difference
from tf_leak_lint._runtime.trial.recording import Recording
from tf_leak_lint._runtime.trial.runner import Runner, Version
from tf_leak_lint._runtime.trial.statements import SourceStatement
from tf_leak_lint._runtime.trial.weights import compare_weights
from tf_leak_lint._source.span import Span

SAME, DIFFERS, INCONCLUSIVE = "same", "differs", "inconclusive"

# In roundings. The second settles a slight, late gap: by chance, rounding may take a unit across
# a ReLU's kink in the changed program, and not in the first nudged run.
_NUDGES = (4, 64)
_SLIGHT = 0.05
_LEAST_STEADY = 5
_MOST_PLACES = 4


class Judgement(NamedTuple):
    verdict: str
    reason: str
    remedy: str | None = None  # what would settle an inconclusive one
    steps: int = 0  # that were compared
    unit: str = "update"  # or "model call"
    within: float | None = None
    update: int | None = None  # the first that differs
    variable: str | None = None
    printed: str | None = None  # how the printed lines differ, where training does not
    not_tried: tuple[Span, ...] = ()
    notes: tuple[str, ...] = ()
    is_whole: bool = False  # both programs were compared to their ends
    is_slight: bool = False


class Original:
    """The program before a change. Its noise is measured only when a comparison needs it."""

    def __init__(self, runner: Runner, version: Version, steps: int) -> None:
        self._runner, self._version = runner, version
        self.recording = runner.run("the original", version, steps)
        moments = [at for marker in version.awaited for at in self.recording.ran.get(marker, ())]
        later = (self.recording.step_at(moment) + 1 for moment in moments)
        self.steps = (
            max([steps, *later]) if self.recording.end.updates or not runner.may_train else steps
        )
        self._nudged: list[Recording] = []
        self.flaw = _flaw(self.recording, self.steps, "the original")

    def judge(self, new: Recording, is_fix: bool) -> Judgement:
        """A fix must also print the same, and must not fail. An edit by hand may be unfinished."""
        if is_fix and new.cause.startswith("fails"):
            return Judgement(DIFFERS, f"differs: it {new.cause}", update=new.end.updates + 1)
        if flaw := _flaw(new, math.inf, "the changed program", may_be_idle=True):
            return flaw
        judgement = _compare(self.recording, new, [])
        for count, nudge in enumerate(_NUDGES, 1):
            is_settled = judgement.verdict == SAME and not (is_fix and judgement.printed)
            if is_settled or (count > 1 and not judgement.is_slight):
                break
            if len(self._nudged) < count:
                version = self._version._replace(awaited={})
                run = self._runner.run("the original's own noise", version, self.steps, nudge)
                self._nudged.append(run)
            judgement = _compare(self.recording, new, self._nudged[:count])
        if is_fix and judgement.verdict == SAME and judgement.printed:
            return Judgement(DIFFERS, f"differs: it {judgement.printed}")
        return judgement


def _flaw(run: Recording, steps: float, who: str, may_be_idle: bool = False) -> Judgement | None:
    """Why a run cannot be compared with any other."""
    if run.has_failed and (run.end.updates <= steps or not run.end.updates):
        after = f" after {counted(run.steps, _unit(run))}" if run.steps else ""
        remedy = "mend that, or give it arguments with which it runs"
        if run.ending == "unsupported":
            remedy = "a trial needs eager TensorFlow, or Keras on TensorFlow"
        elif run.cause.startswith("was stopped"):
            remedy = "raise --max-seconds, lower --steps, or give it less data"
        elif run.cause.startswith(("waits", "hangs")):
            remedy = "give it arguments with which it needs nothing from outside"
        elif "Permission" in run.cause:
            remedy = "a trial refuses the writes that it cannot redirect: switch that one off"
        elif run.skipped_commands:
            remedy = f"run `{run.skipped_commands[-1]}` yourself first: a trial does not"
        return Judgement(INCONCLUSIVE, f"{who}{after} {run.cause}", remedy)
    if not run.steps and not may_be_idle:
        remedy = "give it the arguments with which it trains or predicts, in its main process"
        return Judgement(INCONCLUSIVE, f"{who} ends without reaching a model", remedy)
    return None


def _unit(run: Recording) -> str:
    return "update" if run.end.updates else "model call"


def _compare(old: Recording, new: Recording, nudged: Sequence[Recording]) -> Judgement:
    weights, outputs = compare_weights(old, new, nudged), compare_outputs(old, new, nudged)
    gap, answer = weights.first_gap, outputs.first_gap
    strays = [each.name for each in weights.unmatched if each.is_trainable]
    difference = _other_count(old, new, nudged)
    if answer and (gap is None or answer.output.moment.updates < gap.update - 1):
        updates, calls = answer.output.moment
        when = f"after update {updates}" if updates else f"at model call {calls + 1}"
        is_slight = answer.relative < _SLIGHT and updates > LOOKAHEAD
        reason = f"differs {when}: {described(answer.output)}, {answer.text}"
        difference = Judgement(DIFFERS, reason, update=updates, is_slight=is_slight)
    elif gap:
        reason = f"differs at update {gap.update}: {gap.variable}, {amount(gap.relative)}"
        reason += f"; it {difference.reason.removeprefix('differs: it ')}" if difference else ""
        is_slight = gap.share_of_movement < _SLIGHT and gap.update > LOOKAHEAD
        difference = Judgement(
            DIFFERS, reason, update=gap.update, variable=gap.variable, is_slight=is_slight
        )
    elif strays and not difference:
        reason = f"differs at update 1: only one of the two trains a variable like {strays[0]}"
        difference = Judgement(DIFFERS, reason, update=1, variable=strays[0])
    if difference and old.draws_under_xla != new.draws_under_xla:
        reason = "random numbers that are drawn under XLA could not be made to agree"
        return Judgement(INCONCLUSIVE, reason, "try the change without `jit_compile`")
    if difference:
        return difference

    if len(new.shared_draws) > len(old.shared_draws):
        graphs = min(new.shared_draws - old.shared_draws)
        reason = (
            f"under the program's own seed, draws in {graphs} would repeat each other's numbers"
        )
        return Judgement(INCONCLUSIVE, reason, "draw from one `tf.random.Generator` there")

    trains, is_whole = bool(old.end.updates), old.is_finished and new.is_finished
    reached = min(old.steps, new.steps)
    steps = weights.horizon if trains else reached - (not is_whole)
    if outputs.unsteady is not None:
        steps = min(steps, old.step_at(outputs.unsteady))
    is_cut_short = steps < _last_compared(old, new, reached, is_whole)
    if steps < 1 or (is_cut_short and steps < _LEAST_STEADY):
        return _unsteady(old, new, steps)
    if outputs.is_doubtful or (not trains and (outputs.unmatched or not outputs.matched)):
        example = f", such as {described(outputs.unmatched[0])}" if outputs.unmatched else ""
        reason = f"the two give outputs that cannot be paired{example}"
        return Judgement(INCONCLUSIVE, reason, "compare what the program makes of them yourself")
    notes = [f"{each.name} changes, and has no counterpart" for each in weights.unmatched]
    if outputs.unmatched:
        notes.append(f"{counted(len(outputs.unmatched), 'output')} had no counterpart")
    if is_cut_short:
        notes.append(
            "after that the original is too sensitive to rounding, or too random, to judge by"
        )
    within = weights.largest if trains else outputs.largest
    closeness = f"within {amount(within).removeprefix('by ')}" if within else "exactly"
    subject = "weights after" if trains else "outputs in"
    is_whole = is_whole and not is_cut_short
    return Judgement(
        SAME,
        f"same {subject} {counted(steps, _unit(old))} ({closeness})",
        steps=steps,
        unit=_unit(old),
        within=within,
        printed=printed_difference(old, new, nudged, math.inf if is_whole else steps),
        notes=tuple(notes),
        is_whole=is_whole,
    )


def _last_compared(old: Recording, new: Recording, reached: int, is_whole: bool) -> int:
    if is_whole or not old.end.updates:
        return reached - (not is_whole)
    return max((at for at in old.states.keys() & new.states.keys() if at < reached), default=0)


def _other_count(old: Recording, new: Recording, nudged: Sequence[Recording]) -> Judgement | None:
    """Whether one run ended, or went on without training, where the other made more updates."""
    fewer, more = sorted((old, new), key=lambda run: run.end.updates)
    has_run_out = fewer.is_finished or fewer.ending == "idle"
    is_repeatable = all(
        run.end.updates == old.end.updates or not (run.is_finished or old.is_finished)
        for run in nudged
    )
    if fewer.end.updates == more.end.updates or not has_run_out or not is_repeatable:
        return None
    ours, theirs = (
        f"{run.end.updates}{' or more' * (run is more and not run.is_finished)}"
        for run in (old, new)
    )
    reason = f"differs: it makes {theirs} updates instead of {ours}"
    return Judgement(DIFFERS, reason, update=fewer.end.updates + 1)


def _unsteady(old: Recording, new: Recording, steps: int) -> Judgement:
    looks = [state for at, states in old.states.items() if at <= steps + 1 for state in states]
    if any(not math.isfinite(sum(value)) for value in (looks[-1].values() if looks else ())):
        reason = f"the original's weights are not finite after {counted(steps + 1, 'update')}"
        return Judgement(INCONCLUSIVE, reason, "mend that first")
    if old.end.updates and len(old.states.keys() & new.states.keys()) < 3:
        reason = "the two never stop at the same number of updates"
        return Judgement(INCONCLUSIVE, reason, "raise --steps")
    return Judgement(
        INCONCLUSIVE,
        f"the original does not repeat itself from {_unit(old)} {steps + 1}",
        "seed what it draws from the clock or from outside, train on one thread, and lower a "
        "learning rate at which rounding decides",
    )


def never_ran(
    statements: Iterable[SourceStatement], run: Recording, judgement: Judgement | None = None
) -> list[SourceStatement]:
    """Those that did not run, or only after the steps that were compared."""
    last = math.inf if judgement is None or judgement.is_whole else judgement.steps
    return [
        each
        for each in statements
        if each.marker
        and (each.marker not in run.ran or run.step_at(run.ran[each.marker][0]) >= last)
    ]


def not_tried(spans: Sequence[Span], steps: str, new_lines: int = 0) -> Judgement:
    lines = places(spans) or f"{counted(new_lines, 'line')} of the fix"
    return Judgement(
        INCONCLUSIVE,
        f"not tried: {lines} never ran in {steps}",
        "raise --steps, or give it arguments with which those lines run",
        not_tried=tuple(spans),
    )


def places(spans: Sequence[Span]) -> str:
    names = list(dict.fromkeys(map(place, spans)))
    more = len(names) - _MOST_PLACES
    return ", ".join(names[:_MOST_PLACES]) + (f" and {more} more" if more > 0 else "")
