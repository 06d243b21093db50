"""What stands in the way of a change."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._analysis.domain.paths import Site


class Reason(NamedTuple):
    text: str  # follows the code that it is about: "draws a random value in Python"
    is_known: bool
    is_harm: bool = True


def known(text: str) -> Reason:
    """The source shows a harm, which a short run may not."""
    return Reason(text, True)


def unknown(text: str) -> Reason:
    """The source does not tell, and a run of the first steps would."""
    return Reason(text, False)


def by_hand(text: str) -> Reason:
    """The advice holds, but no edit can be spelt out for it."""
    return Reason(text, True, is_harm=False)


class Obstacle(NamedTuple):
    site: Site
    reason: Reason
    elsewhere: Site | None = None  # what makes it so
