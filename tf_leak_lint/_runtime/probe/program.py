"""Run a script or a module as `python` itself would."""

import builtins
import importlib.machinery
import os
import runpy
import sys
import types
from typing import Any, Callable, Dict, List, Optional, Set

PROBE_FOLDER = os.path.dirname(os.path.abspath(__file__))

Compiler = Callable[[bytes, str], types.CodeType]

_replaced_main = sys.modules["__main__"]  # its frames are still running
brought_in: Set[str] = set()  # the modules that are loaded only because the probe needs them


def put_first_on_path(folder: Optional[str]) -> None:
    if folder is not None:
        sys.path.insert(0, folder)
    _give_way(sys.path)


def give_way_at_start_up() -> None:
    """Python has yet to put the script's folder first, or the working directory after `-c`."""
    script = getattr(sys, "argv", ["-c"])[0]
    is_file = script not in ("", "-c", "-m")
    _give_way([os.path.dirname(os.path.realpath(script)) if is_file else os.getcwd(), *sys.path])


def _give_way(folders: List[str]) -> None:
    """Unlist the probe's modules for which the program has its own. The probe keeps using them."""
    machinery = importlib.machinery
    for name in [each for each in brought_in if "." not in each]:
        loaded = getattr(sys.modules.get(name), "__spec__", None)
        if loaded is None or not loaded.has_location:  # Python prefers its built-in ones anyway
            continue
        own = machinery.PathFinder.find_spec(name, folders)
        if own is not None and own.has_location and own.origin != loaded.origin:
            for each in [each for each in brought_in if each.partition(".")[0] == name]:
                sys.modules.pop(each, None)


def new_main() -> types.ModuleType:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    return main


def run_as_main(job: Dict[str, Any], compile_script: Compiler) -> None:
    main = new_main()
    run_module = vars(runpy)["_run_module_as_main"]  # what `python -m` calls
    try:
        if job.get("module"):
            sys.argv = ["-m", *job["arguments"]]
            put_first_on_path(os.getcwd() if job["adds_path"] else None)
            run_module(job["module"])
            return
        script = job["script"]
        sys.argv = [script, *job["arguments"]]
        path = os.path.join(os.getcwd(), script)
        if os.path.isdir(path) or path.endswith((".zip", ".pyz")):
            put_first_on_path(path)
            run_module("__main__", alter_argv=False)
            return
        put_first_on_path(os.path.dirname(os.path.realpath(path)) if job["adds_path"] else None)
        name = path if sys.version_info[:2] > (3, 8) else script
        loader = importlib.machinery.SourceFileLoader("__main__", name)
        vars(main).update(__file__=name, __cached__=None, __loader__=loader)
        exec(compile_script(loader.get_data(path), name), vars(main))
    except SystemExit:
        raise
    except BaseException:
        hide_own_frames()
        raise


def _is_own(entry: types.TracebackType) -> bool:
    return os.path.dirname(entry.tb_frame.f_code.co_filename) == PROBE_FOLDER


def hide_own_frames() -> None:
    """Let the exception end the interpreter in the usual way, with the program's frames alone."""
    hook = sys.excepthook

    def excepthook(kind: Any, error: BaseException, frames: Optional[types.TracebackType]) -> None:
        while frames and _is_own(frames):
            frames = frames.tb_next
        kept = frames if sys.version_info[:2] > (3, 6) else None  # 3.6 cannot relink a traceback
        while kept and kept.tb_next:
            if _is_own(kept.tb_next):
                kept.tb_next = kept.tb_next.tb_next
            else:
                kept = kept.tb_next
        hook(kind, error.with_traceback(frames), frames)

    sys.excepthook = excepthook
