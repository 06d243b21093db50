"""Measurements in words, rounded to what they can bear."""

from __future__ import annotations


def rounded(value: float) -> str:
    """Two significant digits, with no exponent."""
    return f"{float(f'{value:.2g}') + 0:,.10g}"


def size(kib: float) -> str:
    for unit in ("KiB", "MiB"):
        if abs(kib) < 1000:
            return f"{rounded(round(kib, 1))} {unit}"
        kib /= 1024
    return f"{rounded(kib)} GiB"


def duration(ms: float) -> str:
    return f"{rounded(ms)} ms" if ms < 1000 else f"{rounded(ms / 1000)} s"


def long_duration(seconds: float) -> str:
    """In whole units, for an estimate."""
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 1.5 * length:
            return f"about {rounded(round(seconds / length))} {unit}"
    return "about a second" if seconds >= 0.5 else "under a second"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
