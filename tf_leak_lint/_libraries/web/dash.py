"""Plotly's Dash."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, decorator, decorator_guess

library = Library("dash")
library.function("dash.callback")(decorator(REQUEST))
library.method("dash.Dash.callback")(decorator(REQUEST))
library.guess("callback", needs="dash jupyter_dash")(decorator_guess(REQUEST))
