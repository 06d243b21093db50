"""Record the settings that act only late: in a second pass over the data, or after many steps."""

import inspect
import re
import sys
import weakref
from typing import Any, Dict, Iterable, List, Set

from ..frames import Line, UserCode
from ..patching import Function, guarded, loaded, observe, wrap
from .recorder import Recorder

_OBSERVERS = ("TensorBoard", "ModelCheckpoint", "CSVLogger", "ProgbarLogger", "History")
_ACROSS_PASSES = ("Cache", "Snapshot", "Shuffle")
_MOST_SETTINGS = 500
_ADDRESS = re.compile(r" at 0x\w+")


def _described(name: str, values: Dict[str, Any]) -> List[str]:
    plain = {key: value for key, value in values.items() if key != "name" and key[0] != "_"}
    return [name, *(f"{name}({key}={value})" for key, value in plain.items())]


def _kind(dataset: Any) -> str:
    return type(dataset).__name__.strip("_").replace("Dataset", "")


class Settings:
    def __init__(self, recorder: Recorder, user: UserCode) -> None:
        self._recorder, self._user = recorder, user
        self._seen: Set[str] = set()
        self._optimizers: Any = weakref.WeakSet()
        self._iterated: Dict[Line, int] = {}  # the updates at a line's first pass

    def attach_to_tensorflow(self, tf: Any) -> None:
        observe(tf.data.Dataset, "__init__", self._on_dataset)
        observe(tf.data.Dataset, "__iter__", self._on_iteration)

    def attach_to_keras(self, keras: Any, model: type) -> None:
        def decorate(original: Function) -> Function:
            signature = inspect.signature(original)

            def fit(*args: Any, **kwargs: Any) -> Any:
                callbacks = signature.bind(*args, **kwargs).arguments.get("callbacks")
                guarded(self._on_callbacks, callbacks)
                return original(*args, **kwargs)

            return fit

        wrap(model, "fit", decorate)
        callbacks = loaded(keras.__name__, "callbacks", "CallbackList")
        observe(callbacks, "on_epoch_end", lambda _: self._recorder.on_pass_ends())

    def _note(self, kind: str, settings: Iterable[str]) -> None:
        new = {_ADDRESS.sub("", setting) for setting in settings} - self._seen
        for setting in new if len(self._seen) < _MOST_SETTINGS else ():
            self._seen.add(setting)
            self._recorder.write("setting", kind, setting)

    def on_update(self, optimizer: Any) -> None:
        """At its first, since a schedule may change the settings later."""
        if optimizer not in self._optimizers:
            self._optimizers.add(optimizer)
            self._note("training", _described(type(optimizer).__name__, optimizer.get_config()))

    def _on_callbacks(self, callbacks: Any) -> None:
        for callback in sys.modules["tensorflow"].nest.flatten(callbacks or []):
            name, parameters = type(callback).__name__, inspect.signature(type(callback)).parameters
            values = {key: getattr(callback, key, None) for key in parameters if key != "verbose"}
            numbers = {key: each for key, each in values.items() if isinstance(each, (int, float))}
            self._note("training", [] if name in _OBSERVERS else _described(name, numbers))

    def _on_dataset(self, dataset: Any) -> None:
        if _kind(dataset) not in _ACROSS_PASSES:
            return
        if _kind(dataset) == "Shuffle":
            is_fixed = vars(dataset).get("_reshuffle_each_iteration") is False
            self._note("data", ["a shuffle that is the same on each pass"] if is_fixed else [])
            return
        stages = [dataset]
        for stage in stages:  # which grows as it goes
            stages += stage._inputs()
        self._note("data", [" after ".join(_kind(stage).lower() for stage in stages)])

    def _on_iteration(self, _dataset: Any) -> None:
        updates = self._recorder.updates
        for line in self._user.stack(sys._getframe(1))[:1]:
            if self._iterated.setdefault(line, updates) < updates:
                self._recorder.on_pass_ends()
