"""How a file spells a library's names, and the import to add when it has none."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node

from tf_leak_lint._fixes.editing.lines import Lines
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, Tree, sole_statement
from tf_leak_lint._fixes.editing.variables import Use, Variables

_USUAL_ALIASES = {"tensorflow": "tf", "streamlit": "st"}
_SAME_LIBRARY = {"tensorflow.compat.v1": "tensorflow", "tensorflow.compat.v2": "tensorflow"}


class Imports:
    """For one fix. `added` collects the imports that its names need."""

    def __init__(self, tree: Tree, variables: Variables, layout: Lines) -> None:
        self._tree = tree
        self._variables = variables
        self._layout = layout
        self._new_names: dict[str, str] = {}
        self.added: list[Replacement] = []

    def spell(self, qualified: str, place: cst.CSTNode) -> str:
        """`tf.function` for "tensorflow.function", in code that stands at `place`.

        Ask first for the earliest place, since an import is added only once.
        """
        library, _, rest = qualified.partition(".")
        if library not in self._new_names and (name := self._bound_name(library, place)):
            return f"{name}.{rest}"
        if library not in self._new_names:
            self._new_names[library] = self._add(library, place)
        return f"{self._new_names[library]}.{rest}"

    def _bound_name(self, library: str, place: cst.CSTNode) -> str | None:
        scope, start = self._variables.scope(place), self._tree.extent(place).start
        for name in dict.fromkeys(self._names_for(library)):
            writes = self._variables.writes(name, self._variables.owner(name, scope))
            is_bound = any(write.offset < start for write in writes)
            if is_bound and all(_imports(write, library) for write in writes):
                return name
        return None

    def _names_for(self, library: str) -> Iterator[str]:
        yield _USUAL_ALIASES.get(library, library)
        for statement in self._tree.within(self._tree.module, cst.Import):
            yield from (name for name, source in _bindings(statement) if source == library)

    def _add(self, library: str, place: cst.CSTNode) -> str:
        name = _USUAL_ALIASES.get(library, library)
        seen_from_here = self._variables.owner(name, self._variables.scope(place))
        rivals = self._variables.writes(name, seen_from_here)
        if not all(_imports(write, library) for write in rivals):
            raise Declined(f"the name `{name}` is taken")
        line = f"import {library}" + (f" as {name}" if name != library else "")
        earlier = self._tree.before(self._tree.top_level(place))
        imports = [
            s for s in earlier if isinstance(sole_statement(s), (cst.Import, cst.ImportFrom))
        ]
        if not imports:
            raise Declined("the file has no imports to add one to")
        self.added.append(self._beside_its_kin(line, library, imports))
        return name

    def _beside_its_kin(self, line: str, library: str, imports: list[cst.CSTNode]) -> Replacement:
        if library == "functools":
            first = next((s for s in imports if "__future__" not in self._tree.text(s)), None)
            if first is not None:
                return self._layout.above(first, line)
        # Environment variables that configure TensorFlow are set before Keras is imported.
        keras = [s for s in imports if "keras" in self._tree.text(s)]
        return self._layout.below((keras or imports)[-1], line)


def _imports(write: Use, library: str) -> bool:
    return isinstance(write.node, cst.Import) and (write.name, library) in _bindings(write.node)


def _bindings(statement: cst.Import) -> Iterator[tuple[str, str]]:
    """Each name that it binds, with the module that the name stands for."""
    for alias in statement.names:
        module = get_full_name_for_node(alias.name) or ""
        if alias.evaluated_alias:
            yield alias.evaluated_alias, _SAME_LIBRARY.get(module, module)
        else:
            package = module.partition(".")[0]
            yield package, package
