"""pandas, and other readers of whole tables."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import MIN_WHOLE_ROWS, WHOLE, Layout, Rows, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.python import files, iteration

library = Library("pandas")


@library.function("pandas.read_* h5py.File")
def _read(call: Call) -> Value:
    is_chunked = (call.number(None, "chunksize") or 0) >= MIN_WHOLE_ROWS
    return call.unknown(Layout(Rows.CHUNK) if is_chunked else WHOLE)


library.method("pandas.*.groupby")(files.records)


@library.method("pandas.*.{map,apply,applymap,progress_apply}")
@library.guess("{apply,applymap,progress_apply}", needs="pandas")
def _apply(call: Call) -> Value | None:
    function = call.argument(0, "func", "arg")
    if function is None or not callbacks.is_function(call.machine, function):
        return None
    return call.machine.unknown(iteration.run_over(call, function, files.records(call)))
