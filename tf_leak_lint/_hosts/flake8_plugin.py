"""The flake8 plugin, found by its entry point."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import argparse

    from tf_leak_lint._hosts.plugin_session import PluginSession

_run: tuple[argparse.Namespace, PluginSession] | None = None


def check(
    tree: object, filename: str, lines: list[str], options: argparse.Namespace
) -> Iterator[tuple[int, int, str, None]]:
    """Yields a file's findings.

    flake8 passes what the parameters name. Asking for `tree` leaves syntax errors to it.
    """
    for finding, text in _session(options).check(filename, "".join(lines)):
        yield finding.span.line, finding.span.column - 1, f"{finding.code} {text}", None


def _session(options: argparse.Namespace) -> PluginSession:
    """The session of this run of flake8. An editor may start many in one process."""
    global _run
    if _run is None or _run[0] is not options:
        # flake8 imports every plugin, even for `--version`.
        from tf_leak_lint._hosts.plugin_session import PluginSession
        from tf_leak_lint._settings.model import Overrides

        # Each full collection would walk every file that we have lowered, and free none of it.
        gc.set_threshold(*gc.get_threshold()[:2], 1000)
        _run = options, PluginSession(Overrides(disable_noqa=options.disable_noqa))
    return _run[1]
