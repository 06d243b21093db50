"""How far apart two sketches are, and how much of that is put down to rounding."""

from __future__ import annotations

import math

from tf_leak_lint._runtime.trial.recording import Sketch

NOISE_MARGIN = 8  # times what a nudge of the weights does to the original
LOOKAHEAD = 2  # updates: a nudge needs some to show


def distance(one: Sketch, other: Sketch) -> float:
    """Elements that are infinite or NaN in both, as a mask's are, agree."""
    if len(one) != len(other):
        return math.inf
    if math.isfinite(plain := math.dist(one, other)):
        return plain
    gaps = [a - b for a, b in zip(one, other, strict=True) if repr(a) != repr(b)]
    return math.hypot(*gaps) if all(map(math.isfinite, gaps)) else math.inf


def size(sketch: Sketch) -> float:
    return math.hypot(*filter(math.isfinite, sketch))


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.inf if part else 0.0


def amount(relative: float) -> str:
    if relative == math.inf:
        return "without measure (NaN, infinity or from zero)"
    return f"by {relative:.2g}" if relative >= 1e-3 else f"by {relative:.0e}".replace("e-0", "e-")
