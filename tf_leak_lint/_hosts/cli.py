"""The `tf-leak-lint` command: picks a subcommand, and turns every failure into one line."""

from __future__ import annotations

import errno
import importlib
import os
import sys

from tf_leak_lint._errors import UsageError, describe_fault, suggestion
from tf_leak_lint._hosts.terminal import complain, discard, prepare_streams
from tf_leak_lint._version import __version__

_COMMANDS = {
    "check": "find faults in files, folders and notebooks (the default command)",
    "init": "set a project up: settings, a baseline and the pre-commit hook",
    "rules": "list the rules",
    "explain": "show one rule's page, with its measurements",
    "verify": "run the rules' fixtures under TensorFlow and judge them",
    "run": "run a program and name the lines that grow",
    "trial": "show by running that a change trains the same, and what it gains",
    "lsp": "start the language server on standard input and output",
}
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    prepare_streams()
    try:
        status = _dispatch(argv)
        if not sys.stdout.closed:  # the language server closes it
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except UsageError as error:
        complain(str(error))
        return 2
    except OSError as error:
        _abandon_output()
        if _is_closed_pipe(error):
            return _PIPE_CLOSED
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except Exception as error:
        complain(describe_fault(error))
        return 2
    return status


def _dispatch(argv: list[str]) -> int:
    first = argv[0] if argv else ""
    if first in ("-h", "--help"):
        print(_help())
        return 0
    if first in ("-V", "--version"):
        print(f"tf-leak-lint {__version__}")
        return 0
    if first.isalpha() and first not in _COMMANDS and not os.path.lexists(first):
        hint = suggestion(first, [*_COMMANDS, *os.listdir()])
        raise UsageError(f"no such command, file or folder: `{first}`{hint}")
    name, rest = (first, argv[1:]) if first in _COMMANDS else ("check", argv)
    return int(importlib.import_module(f"{__package__}.commands.{name}").main(rest))


def _help() -> str:
    commands = "\n".join(f"  {name:9}{job}" for name, job in _COMMANDS.items())
    return (
        "usage: tf-leak-lint [COMMAND] [ARGUMENT...]\n\n"
        "Finds the lines that make TensorFlow and Keras programs\n"
        "learn the wrong thing, leak memory or lose time.\n\n"
        f"commands:\n{commands}\n\n"
        "`tf-leak-lint COMMAND --help` lists a command's flags, and `--version` prints the version."
    )


def _is_closed_pipe(error: OSError) -> bool:
    is_windows_form = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_form


def _abandon_output() -> None:
    """Discards unwritable output, or Python's flush at exit would print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
