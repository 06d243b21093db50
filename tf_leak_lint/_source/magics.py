"""Rewrite IPython's own syntax as plain Python, moving no code to another line or column."""

from __future__ import annotations

import re

from tf_leak_lint._source.compiling import compiles

# These run their body as part of the notebook's program. So does any magic that is in neither
# set, if its body is Python.
_PYTHON_CELL_MAGICS = frozenset(
    {"time", "timeit", "capture", "prun", "debug", "memit", "ipytest", "wandb", "pyspark", "local"}
)
# These hand their body to a file, another process or another language.
_FOREIGN_CELL_MAGICS = frozenset(
    {"writefile", "file", "script", "python", "python2", "python3", "pypy", "cython", "skip"}
    | {"bash", "sh", "shell", "cmd", "powershell", "sx", "system", "perl", "ruby", "R", "julia"}
    | {"html", "HTML", "js", "javascript", "latex", "markdown", "svg", "SVG", "sql", "bigquery"}
    | {"scala", "sparkr", "csharp", "configure", ""}
)
# Databricks names a cell's language with one percent sign.
_OTHER_LANGUAGE = re.compile(r"\s*%(?:(?:md|md-sandbox|sh|scala|r|fs|skip)(?:\s|$)|sql\s*$)")
_CELL_MAGIC = re.compile(r"\s*%%(\w*)")
# Before `# %%` or `# In[3]:`. The second pattern leaves out a marker inside an indented block.
_CELL_MARKER = re.compile(r"^(?=# ?(?:%%(?!\w)|In\[))", re.MULTILINE)
_TOP_LEVEL_MARKER = re.compile(rf"{_CELL_MARKER.pattern}(?!.*\n+[ \t]+[^\s#])", re.MULTILINE)
_AUTOMAGIC = re.compile(
    r"(?:pip3?|conda|cd|ls|ll|cat|cp|mv|rm|rmdir|mkdir|env|run|load|load_ext|matplotlib|reset)"
    r"[ \t]+(?!(?:if|in|is|not|and|or)\b)(?:[\w/~$\"']|-[-\w]|\.[./]).*"
)
_TARGETS = r"[\w.,*()\[\]\"' \t]+="
_TIMED = re.compile(
    rf"({_TARGETS}[ \t]*)?(%time[ \t]+)(?![-%!#\s]|(?:for|while|if|with|try|def|class|async)\b|$)"
)
_ASSIGNED_ESCAPE = re.compile(rf"({_TARGETS}[ \t]*)(?:!|%[^\W\d])")
_HELP = re.compile(r"[\w.*\[\]()]+[ \t]*\?\??[ \t]*$")
_TOKEN = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


def plain_python(text: str) -> str:
    """The Python that a cell runs. Magics and shell commands become `pass`."""
    lines = text.split("\n")
    nothing = "\n" * (len(lines) - 1)
    code = [index for index, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#")]
    if not code or (len(code) == 1 and _AUTOMAGIC.fullmatch(lines[code[0]].strip())):
        return nothing if code else text
    if _OTHER_LANGUAGE.match(lines[code[0]]):
        return nothing
    # In Jupyter `%sql` takes one line, and in Databricks the whole cell.
    is_surely_python = lines[code[0]].split()[0] != "%sql"
    for index in code:
        magic = _CELL_MAGIC.match(lines[index])
        if magic is None:
            break
        if magic[1] in _FOREIGN_CELL_MAGICS:
            return nothing
        is_surely_python &= magic[1] in _PYTHON_CELL_MAGICS
        lines[index] = ""
    python = "\n".join(_without_escapes(lines))
    return python if is_surely_python or compiles(python) else nothing


def plain_script(text: str) -> str:
    """The Python of a script that Colab, jupytext or VS Code made of a notebook."""
    if compiles(text):
        return text
    # Indented code after a marker goes on with a block, or is a cell that IPython would dedent.
    as_blocks, as_cells = (
        "".join(map(_exported_cell, marker.split(text)))
        for marker in (_TOP_LEVEL_MARKER, _CELL_MARKER)
    )
    return as_cells if not compiles(as_blocks) and compiles(as_cells) else as_blocks


def _exported_cell(text: str) -> str:
    """The Python of one stretch of an exported script.

    Colab writes no cell markers, so there a cell magic's end is unknown and only its own line goes.
    """
    if _CELL_MARKER.match(text):
        text = plain_python(text)
    lines = _without_escapes(text.split("\n"), has_bare_commands=True)
    return "\n".join(lines)


def _without_escapes(lines: list[str], *, has_bare_commands: bool = False) -> list[str]:
    result = []
    statement = _OpenStatement()
    margin: str | None = None
    in_escape = False
    for line in lines:
        body = line.lstrip()
        if in_escape:
            result.append("")
            in_escape = line.endswith("\\")
            continue
        if not statement.continues and body[:1] not in ("", "#"):
            indent = line[: len(line) - len(body)]
            margin = indent if margin is None else margin
            if margin and indent.startswith(margin):
                # IPython strips the first line's indent from the cell. A form feed has the
                # same effect on Python's tokenizer, and keeps the columns.
                indent = "\f" * len(margin) + indent[len(margin) :]
            body = _untimed(body)
            is_command = has_bare_commands and _AUTOMAGIC.fullmatch(body)
            if (replacement := "pass" if is_command else _replacement(body)) is not None:
                result.append(indent + replacement)
                in_escape = line.endswith("\\")
                continue
            line = indent + body
        statement.read(line)
        result.append(line)
    return result


def _untimed(body: str) -> str:
    """Blanks out `%time` and keeps its statement, which IPython runs once, in place."""
    timed = _TIMED.match(body) if "%time" in body else None
    if timed is None:
        return body
    filler = "" if timed[1] else "0;"
    return (timed[1] or "") + filler.ljust(len(timed[2])) + body[timed.end() :]


def _replacement(body: str) -> str | None:
    if body[0] in "%!?" or ("?" in body and _HELP.match(body)):
        return "pass"
    assigned = _ASSIGNED_ESCAPE.match(body) if "!" in body or "%" in body else None
    if assigned is None:
        return None
    targets = _OpenStatement()
    targets.read(assigned[1])
    return None if targets.continues else assigned[1] + "get_ipython()"


class _OpenStatement:
    """Tracks brackets, strings and backslashes: a line that continues one is never a magic."""

    def __init__(self) -> None:
        self._depth = 0
        self._quote = ""
        self._backslash = False

    @property
    def continues(self) -> bool:
        return bool(self._depth or self._quote or self._backslash)

    def read(self, line: str) -> None:
        self._backslash = False
        for token in _TOKEN.findall(line):
            if token[0] == "\\":
                self._backslash = len(token) == 1
            elif self._quote:
                if token.startswith(self._quote):
                    self._quote = ""
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            else:
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        if len(self._quote) == 1 and not self._backslash:
            self._quote = ""
