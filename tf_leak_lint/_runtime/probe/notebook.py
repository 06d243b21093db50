"""Run the cells of a notebook in order, each under a file name of its own."""

import ast
import inspect
import linecache
import os
import sys
import traceback
import types
from typing import Any, Callable, Dict, Optional

from . import patching, program

_ALLOW_AWAIT = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)


def run(job: Dict[str, Any], compile_cell: Callable[[str, str, int], types.CodeType]) -> None:
    main = program.new_main()
    sys.argv = [job["script"], *job["arguments"]]
    os.chdir(os.path.dirname(os.path.abspath(job["script"])))  # as Jupyter does
    program.put_first_on_path(os.getcwd())
    os.environ["MPLBACKEND"] = "agg"
    patching.after_import("matplotlib.pyplot", _close_when_shown)
    shell = _shell(main) if any(cell["text"] != cell["code"] for cell in job["cells"]) else None
    vars(main).setdefault("display", print)
    try:
        for cell in job["cells"]:
            name, source = cell["name"], _python(cell, shell)
            linecache.cache[name] = (len(source), None, source.splitlines(True), name)
            code = compile_cell(source, name, _ALLOW_AWAIT)
            result = eval(code, vars(main))
            if code.co_flags & inspect.CO_COROUTINE:
                __import__("asyncio").run(result)
            (patching.loaded("matplotlib.pyplot", "close") or str)("all")
    except SystemExit:
        raise
    except BaseException:
        sys.excepthook = traceback.print_exception  # the default quotes only real files
        program.hide_own_frames()
        raise


def _close_when_shown(pyplot: Any) -> None:
    """So does the inline back end of a kernel."""
    pyplot.show = lambda *_args, **_kwargs: pyplot.close("all")


def _shell(main: types.ModuleType) -> Optional[Any]:
    try:
        shell = __import__("IPython").InteractiveShell
        config = __import__("traitlets.config").config.Config(HistoryManager={"enabled": False})
    except ImportError:
        sys.stderr.write(
            "tf-leak-lint: magics and shell commands are skipped: IPython is not installed\n"
        )
        return None
    instance = shell.instance(user_module=main, user_ns=vars(main), config=config)
    instance.register_magic_function(lambda _line: None, magic_name="matplotlib")
    return instance


def _python(cell: Dict[str, Any], shell: Optional[Any]) -> str:
    """The cell's own lines stay where they are, and IPython gets the magics among them."""
    text, code = cell["text"], cell["code"]
    if shell is None or text == code:
        return str(code).replace("= get_ipython()", "= None") if text != code else str(code)
    if not code.strip():
        return str(shell.transform_cell(text))
    lines, written = code.split("\n"), text.split("\n")
    for index, line in enumerate(lines):
        if line != written[index] and line.endswith(("pass", "get_ipython()")):
            end = index
            while written[end].endswith("\\") and end + 1 < len(written):
                end += 1
            magic = shell.transform_cell("\n".join(written[index : end + 1]).lstrip())
            lines[index] = line[: len(line) - len(line.lstrip())] + magic.strip()
    return "\n".join(lines)
