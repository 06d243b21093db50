"""What each node of a graph reaches, as the bits of a number. The nodes of a cycle share theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path


class Numbering:
    """Gives each file the next number when it is first met."""

    def __init__(self) -> None:
        self.paths: list[Path] = []  # by number
        self._numbers: dict[Path, int] = {}

    def number(self, path: Path) -> int:
        number = self._numbers.setdefault(path, len(self.paths))
        if number == len(self.paths):
            self.paths.append(path)
        return number


class Reachability:
    def __init__(self, successors: Callable[[int], list[int]]) -> None:
        self._successors = successors  # called once for each node that is reached
        self._closures: dict[int, int] = {}

    def closure(self, number: int) -> int:
        """The node and all that it reaches."""
        if number not in self._closures:
            self._close(number)
        return self._closures[number]

    def _close(self, root: int) -> None:
        """The path-based search for strongly connected components, without recursion."""
        unclosed: list[int] = []
        position: dict[int, int] = {}
        cycles: list[list[int]] = []  # where each starts in `unclosed`, and what it reaches so far
        walk: list[tuple[int, Iterator[int]]] = []

        def enter(number: int) -> None:
            position[number] = len(unclosed)
            cycles.append([len(unclosed), 1 << number])
            unclosed.append(number)
            walk.append((number, iter(self._successors(number))))

        enter(root)
        while walk:
            number, following = walk[-1]
            successor = next(following, None)
            if successor is None:
                walk.pop()
                if cycles[-1][0] == position[number]:
                    start, reached = cycles.pop()
                    self._closures.update(dict.fromkeys(unclosed[start:], reached))
                    del unclosed[start:]
                    if cycles:
                        cycles[-1][1] |= reached
            elif successor in self._closures:
                cycles[-1][1] |= self._closures[successor]
            elif successor in position:
                while cycles[-1][0] > position[successor]:
                    reached = cycles.pop()[1]
                    cycles[-1][1] |= reached
            else:
                enter(successor)


def numbers_in(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
