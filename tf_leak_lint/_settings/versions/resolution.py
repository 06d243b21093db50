"""The releases of a package that all of a folder's declarations leave."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._settings.versions.declarations import Declaration, Rank
from tf_leak_lint._settings.versions.pins import Pin, Series, every_series


class Resolution(NamedTuple):
    series: frozenset[Series]
    files: tuple[Path, ...]  # that decided it

    @property
    def version(self) -> str | None:
        """`2.12` when one minor version is left, `2` when one major version is, or else None."""
        if len(self.series) == 1:
            return "{}.{}".format(*min(self.series))
        # For our purposes the releases before 1.0 are 1.x too: `<2` allows both.
        majors = {max(major, 1) for major, _ in self.series}
        return str(majors.pop()) if len(majors) == 1 else None

    @property
    def version_or_range(self) -> str | None:
        """Of TensorFlow: `2.13-2.15` or `2.12+`, where that says more than `version`."""
        every, low, high = every_series("tensorflow"), min(self.series), max(self.series)
        starts_a_major = low == min(every) or (low[1] == 0 and self.version is not None)
        if low == high or (starts_a_major and (high[0], high[1] + 1) not in every):
            return self.version
        return "{}.{}".format(*low) + ("+" if high == max(every) else "-{}.{}".format(*high))


def resolve(package: str, declarations: Sequence[Declaration]) -> Resolution | None:
    """None when they do not name the package."""
    main = [declared for declared in declarations if declared.rank is not Rank.OPTION]
    # The Keras of an option goes with that option's TensorFlow.
    if not {package, "tensorflow"}.isdisjoint(packages_in(main)):
        declarations = main
    naming = [declared for declared in declarations if package in packages_in([declared])]
    if not naming:
        return None
    allowed, files = every_series(package), list[Path]()
    for rank in Rank:
        peers = [declared for declared in naming if declared.rank is rank]
        choices = [_allowed_by([p for p in peer.pins if p.package == package]) for peer in peers]
        narrowed = allowed & (_any_of(choices) if rank is Rank.OPTION else _all_of(choices))
        if narrowed and narrowed != allowed:
            allowed = narrowed
            exact = [at.file for at, left in zip(peers, choices, strict=True) if left == narrowed]
            files = exact or [*files, *(peer.file for peer in peers)]
    return Resolution(allowed, tuple(sorted(set(files or [peer.file for peer in naming]))))


def packages_in(declarations: Sequence[Declaration]) -> set[str]:
    return {pin.package for declared in declarations for pin in declared.pins}


def _allowed_by(pins: list[Pin]) -> frozenset[Series]:
    everywhere = [pin.series for pin in pins if not pin.is_conditional]
    return _all_of(everywhere) or _any_of([pin.series for pin in pins])


def _all_of(choices: list[frozenset[Series]]) -> frozenset[Series]:
    """Those that contradict each other must be alternatives."""
    return _any_of(choices).intersection(*choices) or _any_of(choices)


def _any_of(choices: list[frozenset[Series]]) -> frozenset[Series]:
    return frozenset[Series]().union(*choices)
