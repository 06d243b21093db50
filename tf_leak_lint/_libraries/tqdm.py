"""Progress bars, which hand on what they are given."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.python import iteration

library = Library("tqdm")
library.respell(r"tqdm\.(auto|notebook|autonotebook|std)", "tqdm")
library.function("tqdm.{tqdm,tqdm_notebook} rich.progress.track progressbar.progressbar")(
    iteration.same
)
library.function("tqdm.{trange,tnrange}")(iteration.make_range)
library.function("tqdm.contrib.tenumerate")(iteration.make_enumerate)
library.function("tqdm.contrib.tzip")(iteration.make_zip)
