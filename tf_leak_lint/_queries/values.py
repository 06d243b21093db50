"""The kinds of value that queries answer with, and the ways to take one apart."""

from tf_leak_lint._analysis.domain.aliases import Alias, Loaded, LoopItem, Part, aliases, loads
from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    External,
    Function,
    Object,
    Partial,
    class_of,
)
from tf_leak_lint._analysis.domain.values import (
    SHAPE,
    UNPACKED,
    Data,
    Member,
    NoneValue,
    Number,
    Plain,
    Rows,
    String,
    Union,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.foreign import is_foreign_tensor
from tf_leak_lint._libraries.keras import monitors, optimizers, parts
from tf_leak_lint._libraries.numpy import Array

__all__ = [
    "SHAPE",
    "UNPACKED",
    "Alias",
    "Arguments",
    "Array",
    "BoundMethod",
    "Collection",
    "Data",
    "External",
    "Function",
    "Loaded",
    "LoopItem",
    "Member",
    "NoneValue",
    "Number",
    "Object",
    "Part",
    "Partial",
    "Plain",
    "Rows",
    "Series",
    "String",
    "Union",
    "Unknown",
    "Value",
    "Why",
    "aliases",
    "class_of",
    "is_foreign_tensor",
    "loads",
    "monitors",
    "operations",
    "optimizers",
    "options",
    "parts",
]
