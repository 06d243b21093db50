"""MoviePy."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import FRAME, searches

library = Library("moviepy")
library.guess("fl_image image_transform")(searches(0, "image_func", each=FRAME))
