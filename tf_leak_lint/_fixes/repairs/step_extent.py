"""The statements that make up a training step, and the code around them."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import calls_around
from tf_leak_lint._queries import syntax, tapes
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

_Outline = tuple[dict[ir.Node, ir.Node | None], dict[str, list[ir.Name]]]


def _outline(_: Program, holder: ir.Function | ir.Module) -> _Outline:
    """The parents of a body's statements, and its names in source order. Steps share them."""
    mentions = defaultdict(list)
    for node in (inner for statement in holder.body for inner in syntax.walk(statement)):
        if isinstance(node, ir.Name):
            mentions[node.id].append(node)
    for nodes in mentions.values():
        nodes.sort(key=lambda node: node.start)
    return syntax.parents_of_statements(holder.body), mentions


class StepExtent:
    """It lies in the innermost function that both opens the tape and makes the update."""

    def __init__(self, program: Program, tape: Event) -> None:
        beside = [e for e in program.within(tape, type(tape)) if e is not tape]
        gradients = [g for each in (tape, *beside) for g in tapes.gradients_from(program, each)]
        updates = [u for each in (tape, *beside) for u in tapes.updates_from(program, each)]
        ways = [calls_around(event.path)[::-1] for event in (tape, *gradients, *updates)]
        depth = 0
        while all(len(way) > depth and way[depth] is ways[0][depth] for way in ways):
            depth += 1
        self.function = ways[0][depth - 1].function if depth else None
        sites = [
            way[depth].site if len(way) > depth else event.site
            for way, event in zip(ways, (tape, *gradients, *updates), strict=True)
        ]
        self.unit = sites[0].unit
        self._body = self.function.body if self.function else self.unit.module.body
        self._parents, self._mentions = program.ask(_outline, self.function or self.unit.module)
        self._anchors = [site.statement for site in sites]
        self._differentiating = self._anchors[: 1 + len(gradients)]

    def choices(self) -> Iterator[list[ir.Statement]]:
        """The whole step; or else up to its gradients, which leaves the update eager."""
        whole = self._spanning(self._anchors)
        yield from [whole] if whole else []
        if (part := self._spanning(self._differentiating)) and part != whole:
            yield part

    def _spanning(self, anchors: list[ir.Statement]) -> list[ir.Statement]:
        if not all(anchor in self._parents for anchor in anchors):
            return []
        chains = [[*self._outward(anchor)] for anchor in anchors]
        for holder in [*chains[0][1:], None]:
            for block in syntax.blocks_of(holder) if holder else [self._body]:
                spots = [next((i for i, s in enumerate(block) if s in c), None) for c in chains]
                found = [spot for spot in spots if spot is not None]
                if len(found) == len(spots):
                    end = max(found) + 1
                    deletion = list(filter(self._deletes_tape, block[end : end + 1]))
                    return block[min(found) : end] + deletion
        return []

    def _deletes_tape(self, statement: ir.Statement) -> bool:
        """As is usual for a persistent one."""
        tapes = [target for _, target in getattr(self._anchors[0], "items", ()) if target]
        words = self.unit.text(statement).split()
        return any(words == ["del", self.unit.text(tape)] for tape in tapes)

    def _outward(self, node: ir.Node | None) -> Iterator[ir.Node]:
        while node is not None:
            yield node
            node = self._parents[node]

    def next_mention(self, name: str, offset: int) -> ir.Name | None:
        """In the same function, and as it is written."""
        mentions = self._mentions.get(name, [])
        index = bisect_left(mentions, offset, key=lambda node: node.start)
        return mentions[index] if index < len(mentions) else None

    def loops_around(self, statement: ir.Statement) -> list[ir.Loop]:
        """Those of its own function, outermost first."""
        around = [*self._outward(statement)][:0:-1]
        return [node for node in around if isinstance(node, ir.Loop)]
