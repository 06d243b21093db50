"""Choose, among the statements that add to a holder, the one that made it grow."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tf_leak_lint._runtime.profiling.holders import ROOT_PARTS, Holder
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.writes import Scope, Steps, Write, Writes, called_name

_SURELY, _PERHAPS = 2, 1
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Writers:
    def __init__(self, outline: Outline, files: list[str]) -> None:
        self._outline = outline
        self._files = files

    @cached_property
    def _writes(self) -> Writes:
        """Built on first use, since a healthy run needs none."""
        return Writes({path: self._outline.tree(path) for path in self._files})

    def of(self, holder: Holder, stacks: list[list[Place]]) -> list[Write]:
        """The likeliest first. `stacks` tell where the program was while the holder grew."""
        own = self._ranked(holder, stacks)
        if not holder.facts["is_collection"] or (own and own[0].strength == _SURELY):
            return own
        # It gains empty lists, as a `defaultdict` does, and another line fills them.
        aliases = [(*alias, "[*]") for alias in holder.facts["aliases"]]
        item = Holder((*holder.path, "[*]"), holder.rise, holder.facts | {"aliases": aliases})
        return [write for write in self._ranked(item, stacks) if write.strength == _SURELY] or own

    def _ranked(self, holder: Holder, stacks: list[list[Place]]) -> list[Write]:
        running = Counter(
            statement
            for stack in stacks
            for statement in {each for at in stack for each in self._outline.statements(at)}
        )
        called = {
            called_name(node)
            for statement, count in running.items()
            if isinstance(statement, ast.For | ast.While) and count >= len(stacks) / 4
            for node in ast.walk(statement)
            if isinstance(node, ast.Call)
        }
        ranked = []
        for write in self._writes.writes:
            if fit := self._fit(holder, write.scope, write.target):
                around = self._outline.statements(write.place)
                ranked.append(((write.strength, fit, *_heat(around, running, called)), write))
        ranked.sort(key=lambda pair: (pair[0], pair[1].place.line), reverse=True)
        if holder.facts["is_collection"]:
            ranked = [pair for pair in ranked if pair[1].strength]
        elif ranked and ranked[0][1].strength < _SURELY:  # a library's object, or a new array
            ranked.sort(key=lambda pair: pair[0][1:], reverse=True)
        alike = [write for rank, write in ranked if rank[:2] == ranked[0][0][:2]]
        return list({write.place: write for write in alike}.values())

    def limit(self, holder: Holder) -> int | None:
        """The length at which the program starts to drop or overwrite items."""
        writes = self._writes
        for limit in writes.limits:
            if not self._fit(holder, limit.scope, limit.target):
                continue
            drops = any(
                scope == limit.scope and target[: len(limit.target)] == limit.target
                for scope, target in writes.removals
            )
            verbs = {
                write.verb
                for write in writes.writes
                if (write.scope, write.target) == (limit.scope, limit.target)
            }
            bound = limit.bound
            name = getattr(bound, "attr", None) or getattr(bound, "id", None)
            value = bound.value if isinstance(bound, ast.Constant) else None
            value = holder.facts["integers"].get(name, value)
            is_obeyed = type(value) is int and holder.rise.points[-1].length <= value * 1.1 + 1
            if is_obeyed and (drops or verbs >= {"appended", "stored to"}):
                return int(value)
        return None

    def _fit(self, holder: Holder, scope: Scope, target: Steps) -> int:
        paths = [holder.path, *holder.facts["aliases"]]
        return max(
            (
                _fit(path, holder.facts["classes"], *meaning)
                for meaning in self._writes.meanings(scope, target)
                for path in paths
            ),
            default=0,
        )


def _heat(
    around: list[ast.stmt], running: Counter[ast.stmt], called: set[str]
) -> tuple[bool, bool, bool, int]:
    """Signs that a statement ran, the strongest first. A quick one is seldom sampled itself."""
    functions = [node for node in around if isinstance(node, _FUNCTIONS)]
    inside = around[around.index(functions[-1]) + 1 :] if functions else around
    loops = [node for node in inside if isinstance(node, ast.For | ast.While)]
    seen = max((running[node] for node in (*loops, *functions[-1:])), default=0)
    is_called = bool(functions) and functions[-1].name in called
    is_set_up = bool(functions) and functions[-1].name == "__init__"
    block = running[around[-2]] if len(around) > 1 else 0
    could_repeat = bool(loops or functions) and not is_set_up
    return seen > 1 or is_called, could_repeat, bool(around and running[around[-1]]), block


def _fit(path: Sequence[str], classes: list[str], scope: Scope, target: Steps) -> int:
    """How surely `target`, written in `scope`, is the object on `path`."""
    (kind, file, name), steps = path[:ROOT_PARTS], tuple(path[ROOT_PARTS:])
    is_same_file = not file or os.path.realpath(file) == scope.path
    if not target:
        return 0
    if _same(steps, target):
        is_local = target[0] in scope.local_names
        if kind == "global":
            return 0 if is_local else _SURELY if is_same_file else _PERHAPS
        is_inside = kind == "closure" or name == scope.function
        return _SURELY if is_local and is_inside and is_same_file else 0
    if kind == "global" and _same((f".{steps[0]}", *steps[1:]), target[1:]):
        return _PERHAPS * (target[0] != "self")  # through its module
    attributes = [index for index, step in enumerate(steps) if step.startswith(".")]
    tail = steps[attributes[-1] :] if attributes else ()
    if not tail or len(target) <= len(tail) or not _same(tail, target[-len(tail) :]):
        return 0
    if len(target) == len(tail) + 1 and target[0] in ("self", "cls"):
        known = classes or [name] * (kind == "instance")
        return _SURELY if scope.owner in known else _PERHAPS * (not classes)
    return _SURELY if target[0] == name else _PERHAPS


def _same(steps: Steps, target: Steps) -> bool:
    return len(steps) == len(target) and all(
        one == other or (one[0] == other[0] == "[" and "[*]" in (one, other))
        for one, other in zip(steps, target, strict=True)
    )
