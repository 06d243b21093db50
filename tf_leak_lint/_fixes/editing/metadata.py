"""libcst's positions and scopes, without the empty walk that `MetadataWrapper` adds to each."""

from __future__ import annotations

from typing import Any

import libcst as cst
from libcst.metadata import (
    CodeRange,
    ExpressionContextProvider,
    PositionProvider,
    Scope,
    ScopeProvider,
)


class _Positions(PositionProvider):
    def __init__(self, module: cst.Module) -> None:
        super().__init__()
        self._gen_impl(module)
        self.found: Any = self._computed


class _Contexts(ExpressionContextProvider):
    def __init__(self, module: cst.Module) -> None:
        super().__init__()
        self.found: dict[cst.CSTNode, Any] = {}
        self.visit_Module(module)

    def set_metadata(self, node: cst.CSTNode, value: Any) -> None:
        self.found[node] = value


class _Scopes(ScopeProvider):
    def __init__(self, module: cst.Module) -> None:
        super().__init__()
        self.found: dict[cst.CSTNode, Scope | None] = {}
        self.metadata = {ExpressionContextProvider: _Contexts(module).found}
        self.visit_Module(module)

    def set_metadata(self, node: cst.CSTNode, value: Any) -> None:
        self.found[node] = value


def positions_of(module: cst.Module) -> dict[cst.CSTNode, CodeRange]:
    return dict(_Positions(module).found)


def scopes_of(module: cst.Module) -> dict[cst.CSTNode, Scope | None]:
    return _Scopes(module).found
