"""Additions to a YAML file that leave every byte of it in place.

The parser gives the position, and the new text is inserted there. Loading and dumping the file,
even with a library that keeps comments, would indent it anew.
"""

from __future__ import annotations

import json
import re
import textwrap
from typing import Any

import yaml

_TRAILING_COMMENTS = re.compile(r"(?:^(?:#.*|[ \t]*)\n)*\Z", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    """Also takes what GitLab does: tags such as `!reference`, and an anchor's name used again."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(self.peek_event().anchor, None)  # type: ignore[no-untyped-call]
        return super().compose_node(parent, index)


_Loader.add_multi_constructor("!", lambda loader, tag, node: tag)


class _Dumper(yaml.SafeDumper):
    """Indents a list under its key, as people write it."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def load(text: str) -> dict[Any, Any]:
    """The mapping of the last document. Raises `ValueError`."""
    try:
        documents = list(yaml.load_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"not valid YAML: {error.problem} (at line {line})") from None
    except yaml.YAMLError as error:
        raise ValueError(f"not valid YAML: {str(error).splitlines()[0]}") from None
    top = documents[-1] if documents else None
    if not isinstance(top, dict | None):
        raise ValueError("its top level is not a mapping")
    return top or {}


def with_key(text: str, key: str, value: object) -> str:
    """Adds an entry at the end of the top level."""
    edited = (_ended(text) + "\n" if text.strip() else text) + dump({key: value})
    return _checked(edited, {**load(text), key: value}, key)


def with_item(text: str, key: str, item: object) -> str:
    """Adds an item to the list under a key of the top level."""
    before = load(text)
    if key not in before:
        return with_key(text, key, [item])
    if not isinstance(before[key], list | None):
        raise ValueError(f"`{key}` is not a list")
    text = _ended(text)
    *_, top = yaml.compose_all(text, _Loader)
    node = next((value for name, value in top.value if name.value == key), top)
    start, end = node.start_mark.index, node.end_mark.index
    if not before[key]:
        line_end = text.index("\n", end) + 1
        head = text[:start].rstrip(" ") + text[end:line_end]
        edited = head + textwrap.indent(dump([item]), "  ") + text[line_end:]
    elif isinstance(node, yaml.SequenceNode) and node.flow_style:
        last = node.value[-1].end_mark.index
        edited = f"{text[:last]}, {json.dumps(item, ensure_ascii=False)}{text[last:]}"
    else:
        # Comments just before the next key belong to that key.
        head = _TRAILING_COMMENTS.sub("", text[: text.rfind("\n", 0, end) + 1])
        edited = head + textwrap.indent(dump([item]), " " * node.start_mark.column)
        edited += text[len(head) :]
    return _checked(edited, {**before, key: [*(before[key] or ()), item]}, key)


def _ended(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"


def _checked(edited: str, expected: dict[Any, Any], key: str) -> str:
    try:
        if load(edited) == expected:
            return edited
    except ValueError:
        pass
    raise ValueError(f"its layout leaves no place to add to `{key}`")
