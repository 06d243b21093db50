"""`tf-leak-lint check`."""

from __future__ import annotations

import atexit
import gc

from tf_leak_lint._hosts.commands.check.flags import parse_flags
from tf_leak_lint._hosts.commands.check.session import Session


def main(argv: list[str]) -> int:
    # Lowered files are millions of small objects that live to the end. Walking them again and
    # again, and once more at exit, frees nothing.
    gc.set_threshold(2_000_000, 20, 20)
    atexit.register(gc.freeze)
    return Session(parse_flags(argv)).run()
