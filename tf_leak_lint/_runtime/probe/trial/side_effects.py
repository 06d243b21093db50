"""Keep experiment trackers offline, and other programs from changing the user's files."""

import ctypes
import functools
import os
import re
import struct
import subprocess
import sys
from typing import Any, Callable

from ..frames import UserCode
from ..patching import Function, after_import, wrap

# Linux's Landlock: its system calls, and the rights to change files that each version can withhold.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE, _REMOVE_OR_MAKE, _MOVE, _TRUNCATE = 1 << 1, 0x1FF0, 1 << 13, 1 << 14
_LEAST_VERSION = 2  # the first lets no file move between folders, even in the scratch folder

_FILE_COMMAND = re.compile(r"(^|[;&|]\s*)(\S*/)?(rm|rmdir|mkdir|touch|chmod|chown)\s|/dev/shm")
_HARMLESS_COMMAND = re.compile(
    r"(\S*[/\\])?(python[\d.]*(\.exe)? (?!-m pip)|git (rev-parse|describe|log|show) "
    r"|(nvidia-smi|uname|hostname|ls|pwd|cat|echo|wc) )[^;&|<>`$\n]*$"
)


def set_trackers_offline(folder: str) -> None:
    store = "file:" + os.path.join(folder, "mlruns")
    wandb_folders = ("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR")
    os.environ.update(
        dict.fromkeys((*wandb_folders, "COMET_OFFLINE_DIRECTORY"), folder),
        WANDB_MODE="disabled",
        NEPTUNE_MODE="debug",
        CLEARML_OFFLINE_MODE="1",
        COMET_START_ONLINE="0",
        MLFLOW_TRACKING_URI=store,
        MLFLOW_ALLOW_FILE_STORE="true",
    )
    # An argument in the program's code overrules the environment.
    _overrule("wandb", "init", mode="disabled")
    _overrule("neptune", "init_run", mode="debug")
    _overrule("comet_ml", "start", online=False)
    _overrule("comet_ml", "Experiment.__init__", disabled=True)

    def keep_store(original: Function) -> Function:
        return lambda *_args, **_kwargs: original(store)

    def attach_to_mlflow(mlflow: Any) -> None:
        wrap(mlflow, "set_tracking_uri", keep_store)

    after_import("mlflow", attach_to_mlflow)


def _overrule(module: str, function: str, **settings: Any) -> None:
    def decorate(original: Function) -> Function:
        return lambda *args, **kwargs: original(*args, **{**kwargs, **settings})

    def attach(imported: Any) -> None:
        *owners, name = function.split(".")
        wrap(functools.reduce(getattr, owners, imported), name, decorate)

    after_import(module, attach)


def forbid_other_writes(folder: str) -> bool:
    """Have the kernel refuse each change outside `folder`, in any process. False if it cannot."""
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)
    version = libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION)
    if version < _LEAST_VERSION:
        return False
    rights = _WRITE | _REMOVE_OR_MAKE | _MOVE | (_TRUNCATE if version > 2 else 0)
    ruleset = libc.syscall(_CREATE_RULESET, struct.pack("=Q", rights), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return False
    for path in filter(os.path.isdir, (folder, "/dev", "/proc")):
        descriptor = os.open(path, os.O_PATH)
        libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    is_restricted: bool = libc.syscall(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    return is_restricted


def skip_commands(user: UserCode, on_skip: Callable[[str], None], is_guarded: bool) -> None:
    """Run nothing for a command of the user's code that might write, as `rm -rf logs` does.

    Where the kernel guards, only those that would fail, or change what it does not guard.
    """

    def is_skipped(command: Any) -> bool:
        words = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
        text = " ".join(map(os.fsdecode, words))
        if not _FILE_COMMAND.search(text) if is_guarded else _HARMLESS_COMMAND.match(text + " "):
            return False
        on_skip(text)
        return True

    def is_users_call() -> bool:
        frame: Any = sys._getframe(2)
        while frame.f_globals.get("__name__") in ("subprocess", "os"):
            frame = frame.f_back
        return user.owns(frame.f_code.co_filename)

    def system(original: Function) -> Function:
        return lambda command: 0 if is_users_call() and is_skipped(command) else original(command)

    def popen(original: Function) -> Function:
        def start(process: Any, args: Any, *rest: Any, **options: Any) -> None:
            if is_users_call() and is_skipped(args):
                args = "exit 0"
                options = dict(options, shell=True, executable=None)
            original(process, args, *rest, **options)

        return start

    def shell_escape(original: Function) -> Function:
        def run(shell: Any, command: str, *args: Any, **kwargs: Any) -> Any:
            return original(shell, "exit 0" if is_skipped(command) else command, *args, **kwargs)

        return run

    def attach_to_ipython(module: Any) -> None:
        for name in ("system", "getoutput"):
            wrap(module.InteractiveShell, name, shell_escape)

    wrap(os, "system", system)
    wrap(subprocess.Popen, "__init__", popen)
    after_import("IPython.core.interactiveshell", attach_to_ipython)
