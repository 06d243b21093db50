"""Streamlit, which runs the whole script again whenever the user acts."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.python.functools import cached

library = Library("streamlit")


@library.function("streamlit.*")
def _draw(call: Call) -> None:
    m, script = call.machine, call.machine.entry
    is_top_level = script is not None and script.site.node is m.unit.module.body[0]
    if script is not None and is_top_level and script.function is None and m.is_checked:
        script.count(Cardinality(None, LoopKind.FRAMEWORK))
        script.reason = "Streamlit runs the whole script again on every interaction"
        if m.frame.unit is m.unit:
            script.site = m.site(call.node)


library.function("streamlit.{cache,cache_data,cache_resource,experimental_{memo,singleton}}")(
    cached
)
