"""Which model a layer or a path refers to."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import Series
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    SLICED,
    UNPACKED,
    Value,
)
from tf_leak_lint._libraries.keras.events import UsesModel
from tf_leak_lint._libraries.keras.values import Callback, Layer
from tf_leak_lint._queries.program import Program


def original_of(program: Program, model: Value) -> Value:
    """The model that was last saved under the path from which this one is loaded, or itself."""
    base = model.base
    if not isinstance(base, Layer) or base.class_name != "load_model":
        return base
    path = base.settings.get(0, "filepath")
    for use in reversed(program.between(0, base.born, UsesModel) if path else ()):
        given = [use.arguments] if use.name == "save" else []
        given += [one.base.settings for one in use.listeners if isinstance(one.base, Callback)]
        saved = [to for each in given if (to := each.get(0, "filepath"))]
        if path and any(identity(to) == identity(path) for to in saved):
            return use.subject.base
    return base


def identity(path: Value, depth: int = 8) -> object:
    """Equal for two paths that are put together alike, as by `os.path.join(root, "train")`."""
    base = path.base
    if depth and base.operator in ("Divide", "Add") and path.constant is None:
        return tuple([identity(part, depth - 1) for part in base.sources])
    return base if path.constant is None else path.constant


def model_around(value: Value) -> Layer | None:
    """The layer or model itself, or the model of which it is `layers[n]` or `get_layer(...)`."""
    base = value.base
    while not (isinstance(base, Layer) and base.maker):
        is_part = isinstance(base, (Layer, Series)) or base.operator in (INDEXED, SLICED, UNPACKED)
        if not is_part or not base.sources:
            return None
        base = base.sources[0].base
    return base
