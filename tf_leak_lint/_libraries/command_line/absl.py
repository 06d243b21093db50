"""Abseil's flags and `app.run`, which TensorFlow 1 also offers."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import runs_once, shared_member
from tf_leak_lint._libraries.python.argparse import note_option, option

library = Library("absl")
library.respell(r"tf(\.app|\.platform)?\.flags|gflags", "absl.flags")
library.respell(r"tf(\.platform)?\.app\.run", "absl.app.run")
library.function("absl.app.run")(runs_once(0, "main"))

_FLAGS = "absl.flags.FLAGS"


@library.function("absl.flags.DEFINE_{integer,float}")
def _define(call: Call) -> Value:
    default = call.argument(1, "default")
    note_option(call.machine, filter(None, [call.argument(0, "name")]), default)
    holder = call.unknown()
    if default is not None and default.estimate is not None:
        call.machine.heap.set(call.machine.heap.cell(holder, "value"), Likely(call.now, default))
    return holder


@library.attribute(f"{_FLAGS}.*")
def _flag(call: Call) -> Value | None:
    if not isinstance(call.subject, External):  # an attribute of a flag's value
        return None
    return option(call) or shared_member(call, _FLAGS, call.name)
