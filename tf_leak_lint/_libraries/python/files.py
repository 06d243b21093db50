"""Files, folders and queues: where a program's next input comes from."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import listed, series_of
from tf_leak_lint._analysis.domain.values import BATCH, NO_LAYOUT, String, Unknown, Value, Why
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import DrawsInput

library = Library("files")
RECORDS = Cardinality(None, LoopKind.RECORDS)


@library.function("glob.{glob,iglob} os.listdir fileinput.input")
@library.guess("readlines")
def names_or_lines(call: Call) -> Value:
    return series_of(call.now, String(call.now, call.inputs), RECORDS, *call.inputs)


@library.function("os.walk")
def _walk(call: Call) -> Value:
    level = listed(call.now, [String(call.now, call.inputs), call.unknown(), names_or_lines(call)])
    return series_of(call.now, level, RECORDS)


@library.function("{open,io.open,codecs.open,gzip.open}")
def _open(call: Call) -> Value:
    return Unknown(call.now, call.inputs, NO_LAYOUT, False, "", RECORDS, Why.LIBRARY, "open")


@library.attribute("sys.stdin")
def _stdin(call: Call) -> Value:
    return Unknown(call.now, (), NO_LAYOUT, False, "", RECORDS, Why.LIBRARY, "open")


@library.method("open.{__next__,readline}")
def _line(call: Call) -> Value:
    line = String(call.now, (call.unknown(fresh=True),))
    call.record(DrawsInput).result = line
    return line


library.method("open.read")(lambda call: String(call.now, call.inputs))


@library.function("os.scandir csv.{reader,DictReader}")
@library.guess("{glob,rglob,iterdir,iterrows,itertuples,fetchall}")
def records(call: Call) -> Value:
    return Unknown(call.now, call.inputs, NO_LAYOUT, False, "", RECORDS, Why.LIBRARY)


@library.guess("{read,recv,get_nowait,next_batch,get_batch,next,__next__,__getitem__}")
def next_input(call: Call) -> Value:
    result = call.unknown(BATCH, fresh=True)
    call.record(DrawsInput).result = result
    return result


@library.guess("get")
def _get_from_queue(call: Call) -> Value | None:
    """A dict's `get` needs a key."""
    is_plain = all(isinstance(value.constant, bool) for value in call.arguments.positional)
    return next_input(call) if is_plain else None
