"""What is known of each library.

A module here that defines `library` is found by itself. A library that needs no code of its own is
a row of the table in `frameworks.py`.
"""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

from tf_leak_lint._analysis.interpreter.registry import Library, Registry


@cache
def registry() -> Registry:
    from tf_leak_lint._libraries import frameworks

    found = pkgutil.walk_packages(__path__, f"{__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    libraries = [vars(module).get("library") for module in modules]
    own = [library for library in libraries if isinstance(library, Library)]
    return Registry([*own, *frameworks.libraries()])
