"""The entry for `trial`: run the start of the user's program under a recorder."""

import builtins
import os
import signal
import sys
import textwrap
import threading
import time
import traceback
from typing import Any, Dict

from .. import notebook, patching, program, workers
from ..frames import UserCode
from . import native_files, python_files, seeding, side_effects
from .hooks import Hooks
from .overlay import Overlay
from .recorder import Recorder
from .settings import Settings

MARKER = "__tf_leak_lint_ran__"
_KERAS_PACKAGES = ("keras", "tf_keras", "tensorflow.python.keras")


class _Printed:
    """Stands in for standard output, and tells what the user's own code prints."""

    def __init__(self, stream: Any, user: UserCode, recorder: Recorder) -> None:
        self._stream, self._user, self._recorder = stream, user, recorder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> Any:
        if self._user.owns(sys._getframe(1).f_code.co_filename):
            self._recorder.on_print(text)
        return self._stream.write(text)


def main(job: Dict[str, Any]) -> None:
    user = UserCode(job["root"])
    recorder = Recorder(job, user)
    is_guarded = side_effects.forbid_other_writes(job["folder"])
    side_effects.skip_commands(user, lambda text: recorder.write("skipped", text), is_guarded)
    os.environ.update(workers.environment(job, "trial.start"))
    start_in_worker(job)
    setattr(builtins, MARKER, recorder)
    sys.stdout = _Printed(sys.stdout, user, recorder)
    _attach(job, recorder)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    pid = os.getpid()
    try:
        if job["cells"] is None:
            program.run_as_main(job, lambda source, name: compile(source, name, "exec"))
        else:
            notebook.run(job, lambda source, name, flags: compile(source, name, "exec", flags))
    except SystemExit as error:
        if os.getpid() != pid:
            raise
        if error.code not in (None, 0):
            recorder.stop("failed", f"exited with `{error.code}`")
    except BaseException as error:
        _fail(recorder, user, error)
    vars(threading)["_shutdown"]()  # waits for the program's threads, as Python does at exit
    recorder.stop("finished")


def start_in_worker(job: Dict[str, Any]) -> None:
    overlay = Overlay(job["folder"])
    side_effects.set_trackers_offline(job["folder"])
    python_files.redirect(overlay)
    native_files.redirect(overlay)
    seeding.seed_python_and_numpy()
    setattr(builtins, MARKER, _Unwatched())


class _Unwatched:
    def __getitem__(self, _marker: int) -> None:
        pass


def _attach(job: Dict[str, Any], recorder: Recorder) -> None:
    user = UserCode(job["root"])
    settings = Settings(recorder, user)
    hooks = Hooks(recorder, settings)

    def attach_to_tensorflow(tf: Any) -> None:
        if not tf.executing_eagerly():
            recorder.stop("unsupported", "runs a graph in a `Session`")
        seeding.seed_tensorflow(tf, job["is_deterministic"], recorder.write)
        hooks.attach_to_tensorflow(tf)
        settings.attach_to_tensorflow(tf)

    def attach_to_keras(keras: Any) -> None:
        model = getattr(keras, "Model", None) or patching.loaded(keras.__name__, "models", "Model")
        if model is not None:
            seeding.keep_order_of_one_batch(model)
            settings.attach_to_keras(keras, model)
            hooks.attach_to_keras(keras, model)

    def or_stop(attach: Any) -> Any:
        def attach_or_stop(module: Any) -> None:
            patching.guarded(attach, module)
            if patching.faults:
                recorder.stop("unsupported", f"could not be watched: {patching.faults[0]}")

        return attach_or_stop

    patching.after_import("tensorflow", or_stop(attach_to_tensorflow))
    for package in _KERAS_PACKAGES:
        patching.after_import(package, or_stop(attach_to_keras))
    if hasattr(threading, "excepthook"):  # Python 3.8
        threading.excepthook = lambda failure: _fail(recorder, user, failure.exc_value)


def _fail(recorder: Recorder, user: UserCode, error: Any) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    places = [f" at {os.path.basename(f[0])}:{f[1]}" for f in frames if user.owns(f[0])]
    place = places[-1] if places else ""
    is_reading = isinstance(error, EOFError) and str(error) in ("EOF when reading a line", "")
    if is_reading or type(error).__name__ == "BdbQuit":
        recorder.stop("failed", f"waits for input{place}")
    # AutoGraph's and Keras's messages start with a listing, and have the cause further down.
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [""]
    named = [line for line in lines if line.partition(":")[0].endswith("Error")]
    cause = named[-1] if named else f"{type(error).__name__}: {lines[0]}"
    ending = "refuses determinism" if "determinis" in str(error).lower() else "failed"
    recorder.stop(ending, f"fails{place} with {textwrap.shorten(cause, 200).rstrip(':')}")


def _end_with(parent: int) -> None:
    """If the command is killed, no one is left to stop the program."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(os.getpgrp(), signal.SIGKILL)
