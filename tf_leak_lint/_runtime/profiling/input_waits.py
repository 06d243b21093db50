"""Charge a process's wait for input to the stages, or the Python code, that make the input."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from tf_leak_lint._runtime.probe.activities import COMPILED, INPUT, KERAS, OWN, STARTS_A_PIPELINE
from tf_leak_lint._runtime.probe.pipelines import NOT_THE_USERS, Phase
from tf_leak_lint._runtime.profiling import stage_advice
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.sites import places
from tf_leak_lint._runtime.profiling.spent import Spent
from tf_leak_lint._runtime.profiling.stages import StageCost, stage_costs, weighted_windows

_UNMEASURED = "compiled compute, and any wait for input inside it, which could not be measured"
# With the functions that wait for a queue and for a PyTorch loader.
_NOT_A_FETCH = (OWN, STARTS_A_PIPELINE, "get", "__next__")


class InputWaits:
    def __init__(
        self, snapshot: dict[str, Any], free_kib: float | None, name: Callable[[Place], str]
    ) -> None:
        self._snapshot, self._free_kib, self._name = snapshot, free_kib, name
        feeding = Counter[Place | None]()  # None for a library's own Python
        for stack, seconds in snapshot["feeding"]:
            feeding[next(iter(places(stack)), None)] += seconds
        self._feeding = feeding.total()
        self._feeder = max(feeding, key=feeding.__getitem__, default=None)

    def charge(self, spent: list[Spent]) -> list[Spent]:
        if self._feeder and not self._snapshot["passes"]:  # the steps themselves call into Python
            return _out_of_compiled(spent, self._feeding, kind=OWN, stack=[self._feeder])
        by_phase: dict[Phase, list[Spent]] = {}
        for part in spent:
            by_phase.setdefault(part.phase, []).append(part)
        return [part for pair in by_phase.items() for part in self._in_phase(*pair)]

    def _in_phase(self, phase: Phase, spent: list[Spent]) -> Iterator[Spent]:
        seconds = sum(part.seconds for part in spent)
        if not weighted_windows(self._snapshot, phase, seconds):  # it was too short for a profile
            phase = phase._replace(is_first_step=False)
        windows = weighted_windows(self._snapshot, phase, seconds)
        has_maker = phase.pipeline != NOT_THE_USERS or bool(self._feeding)
        # A session's iterators make no passes that the probe can see.
        is_unseen = self._snapshot["is_read_in_a_graph"] and (
            has_maker or not self._snapshot["passes"]
        )
        if is_unseen and not windows:
            spent = [
                at._replace(message=_UNMEASURED) if at.kind == COMPILED else at for at in spent
            ]
        elif is_unseen:
            seen = sum(part.seconds for part in spent if part.kind == INPUT)
            waited = sum(window["waiting"] * period for window, period in windows)
            spent = _out_of_compiled(spent, waited - seen, kind=INPUT)
        # A first step may outlast its profile, and leave nothing in it.
        later = phase._replace(is_first_step=False)
        costs = stage_costs(self._snapshot, phase, seconds)
        costs = costs or stage_costs(self._snapshot, later, seconds)
        for part in spent:
            if part.kind != INPUT or part.subject in _NOT_A_FETCH:
                yield part._replace(is_producer=(part.kind, part.subject) == (INPUT, OWN))
            elif part.subject == KERAS and not has_maker:
                yield part._replace(kind=KERAS, subject="")  # it is slicing the arrays
            elif self._feeding and not costs:
                stack = [self._feeder] if self._feeder else part.stack
                yield part._replace(subject=OWN, stack=stack, is_producer=bool(self._feeder))
            else:
                yield from (self._of_stage(part, cost) for cost in costs)
                yield part._replace(seconds=part.seconds * (1 - sum(at.share for at in costs)))

    def _of_stage(self, wait: Spent, cost: StageCost) -> Spent:
        stage = cost.stage
        assert stage.place is not None
        place, message = stage.place, f"waiting for this `{stage.call}`"
        if stage.runs_python and self._feeder:
            place = self._feeder
            message = f"waiting for this code, run by `{stage.call}` at {self._name(stage.place)}"
        elif max(cost.ops.values(), default=0) >= cost.seconds / 3 > 0:
            message += f", whose slowest op is `{max(cost.ops, key=cost.ops.__getitem__)}`"
        return wait._replace(
            stack=[place],
            seconds=wait.seconds * cost.share,
            message=message,
            help=stage_advice.advise(cost, self._free_kib, self._name),
            is_producer=True,
        )


def _compiled_seconds(spent: list[Spent]) -> float:
    return sum(part.seconds for part in spent if part.kind == COMPILED)


def _out_of_compiled(spent: list[Spent], seconds: float, **changes: Any) -> list[Spent]:
    """Take what happened inside compiled calls out of them."""
    compiled = [part for part in spent if part.kind == COMPILED]
    share = min(max(seconds, 0) / (_compiled_seconds(spent) or 1), 1)
    return [
        *(part for part in spent if part.kind != COMPILED),
        *(part._replace(seconds=part.seconds * (1 - share)) for part in compiled),
        *(part._replace(seconds=part.seconds * share, subject="", **changes) for part in compiled),
    ]
