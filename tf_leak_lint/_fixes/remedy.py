"""What is to be done about a problem at one place."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._fixes.plans import Plan


class Remedy(NamedTuple):
    """The advice that fits one place, and a plan if a fix is certain there."""

    help: str
    fix: Plan | None = None
