"""What is to be done about a problem at one place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._fixes.conditions.obstacles import Obstacle
from tf_leak_lint._fixes.plans import Plan


class Remedy(NamedTuple):
    """The obstacles hold for the advice as they do for the plan."""

    advice: str
    plan: Plan | None = None  # wherever the edit can be spelt out, harmless or not
    obstacles: Sequence[Obstacle] = ()

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        """The lower the better."""
        is_ruled_out = any(each.reason.is_known for each in self.obstacles)
        return is_ruled_out, self.plan is None, bool(self.obstacles)

    @property
    def is_clear(self) -> bool:
        return not any(self.rank)
