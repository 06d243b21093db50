"""Compare the variables of two runs, update by update."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._runtime.trial.distances import LOOKAHEAD, NOISE_MARGIN, distance, share, size
from tf_leak_lint._runtime.trial.recording import Recording, Sketch, Variable

# Two values agree without any look at the noise if they are this close.
_ROUNDINGS, _SHARE_OF_MOVEMENT = 4, 1e-4
# A variable tells nothing once its noise, with the margin, is this share of its movement.
_MOST_NOISE = 0.1
# Of all the movement. Some is only noise from the start, as that of a bias before a normalization.
_LEAST_STEADY_SHARE = 0.9

Table = dict[int, dict[int, float]]  # by update, and then by the original's variable


class Gap(NamedTuple):
    update: int
    variable: str
    relative: float  # to the variable's size
    share_of_movement: float


class WeightComparison(NamedTuple):
    first_gap: Gap | None
    horizon: int  # the last update up to which the original is steady enough to judge by
    largest: float  # relative distance of the trainable variables that are steady, up to there
    unmatched: list[Variable]  # they change, and the other run has none like them


def compare_weights(
    old: Recording, new: Recording, nudged: Sequence[Recording]
) -> WeightComparison:
    pairs, unmatched = _paired(old, new)
    gaps, movement = _distances(old, new, pairs), _movement(old)
    noises = [_ahead(_distances(old, each, _paired(old, each)[0])) for each in nudged]
    first, horizon, largest, is_steady = None, 0, 0.0, True
    for update, distances in gaps.items():
        values, moved = _merged(old.states[update]), movement[update]
        noise = {
            number: NOISE_MARGIN * max((_at(each, update, number) for each in noises), default=0)
            for number in distances
        }
        beyond = [
            Gap(update, variable.name, share(gap, size(values[at])), share(gap, moved[at]))
            for at, gap in distances.items()
            for variable in [old.variables[at]]
            if gap > noise[at] + _floor(variable, values[at], moved[at])
        ]
        if beyond and first is None:
            first = max(beyond, key=lambda gap: gap.relative)
        trained = [at for at in distances if old.variables[at].is_trainable]
        steady = [at for at in trained if noise[at] <= _MOST_NOISE * moved[at]]
        is_telling = _norm(moved, steady) >= _LEAST_STEADY_SHARE * _norm(moved, trained)
        is_finite = all(math.isfinite(sum(values[at])) for at in trained)
        is_steady = is_steady and bool(distances) and is_finite and is_telling
        if is_steady:
            whole = math.hypot(*(size(values[at]) for at in steady))
            horizon, largest = update, max(largest, share(_norm(distances, steady), whole))
    return WeightComparison(first, horizon, largest, unmatched)


def _norm(by_variable: dict[int, float], numbers: list[int]) -> float:
    return math.hypot(*(by_variable[number] for number in numbers))


def _floor(variable: Variable, value: Sketch, moved: float) -> float:
    if not variable.precision:
        return 0
    return _ROUNDINGS * variable.precision * size(value) + _SHARE_OF_MOVEMENT * moved


def _at(noise: Table, update: int, number: int) -> float:
    """Where the nudged run did not get to, or has no such variable, anything goes."""
    return noise.get(update, {}).get(number, math.inf)


def _merged(states: list[dict[int, Sketch]]) -> dict[int, Sketch]:
    return {number: value for state in reversed(states) for number, value in state.items()}


def _distances(old: Recording, new: Recording, pairs: dict[int, int]) -> Table:
    """A compiled step is seen only from outside, so any two looks between updates may match."""
    table: Table = {}
    for update in sorted(old.states.keys() & new.states.keys()):
        is_last = [update == each.end.updates for each in (old, new)]
        is_end = all(is_last) and old.is_finished and new.is_finished
        is_cut = (is_last[0] and not old.is_finished) or (is_last[1] and not new.is_finished)
        if not update or (is_cut and len(old.states[update]) + len(new.states[update]) < 4):
            continue
        ours, theirs = (each.states[update][-1 if is_end else 0 :] for each in (old, new))
        table[update] = {
            number: min(gaps)
            for number, other in pairs.items()
            if (gaps := [distance(a, b) for a in _of(ours, number) for b in _of(theirs, other)])
        }
    return table


def _of(states: list[dict[int, Sketch]], number: int) -> list[Sketch]:
    return list({id(each[number]): each[number] for each in states if number in each}.values())


def _movement(run: Recording) -> Table:
    first: dict[int, Sketch] = {}
    table: Table = {}
    for update, states in run.states.items():
        gaps = {at: distance(first.setdefault(at, now), now) for at, now in _merged(states).items()}
        table[update] = {at: gap if math.isfinite(gap) else 0 for at, gap in gaps.items()}
    return _ahead(table)


def _ahead(table: Table) -> Table:
    """The largest so far, a few updates later."""
    largest: dict[int, float] = {}
    rows = []
    for row in table.values():
        largest = largest | {at: max(gap, largest.get(at, 0)) for at, gap in row.items()}
        rows.append(largest)
    return {key: rows[min(index + LOOKAHEAD, len(rows) - 1)] for index, key in enumerate(table)}


class _History(NamedTuple):
    last: dict[int, Sketch]  # of every variable that was seen
    changing: set[int]


def _history(run: Recording, last_update: int) -> _History:
    history = _History({}, set())
    for update, states in run.states.items():
        for number, value in _merged(states).items() if update <= last_update else ():
            if history.last.get(number, value) is not value:
                history.changing.add(number)
            history.last[number] = value
    return history


def _paired(old: Recording, new: Recording) -> tuple[dict[int, int], list[Variable]]:
    """By shape and the order of their making, since a harmless edit may rename them.

    Where one run makes more, such as a new metric's, those that change are paired by their values.
    """
    last_update = max(old.states.keys() & new.states.keys(), default=0)
    ours, theirs = _history(old, last_update), _history(new, last_update)
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (run, history) in enumerate(((old, ours), (new, theirs))):
        for number in sorted(history.last):
            variable = run.variables[number]
            groups[variable.shape, bool(variable.precision)][side].append(number)
    pairs: dict[int, int] = {}
    unmatched = []
    for olds, news in groups.values():
        if len(olds) == len(news):
            pairs.update(zip(olds, news, strict=True))
            continue
        left, right = ours.changing.intersection(olds), theirs.changing.intersection(news)
        nearest = sorted(
            (distance(ours.last[a], theirs.last[b]), a, b) for a in left for b in right
        )
        for _, one, other in nearest:
            if one in left and other in right:
                pairs[one] = other
                left.remove(one)
                right.remove(other)
        unmatched += [old.variables[at] for at in sorted(left)]
        unmatched += [new.variables[at] for at in sorted(right)]
    return pairs, unmatched
