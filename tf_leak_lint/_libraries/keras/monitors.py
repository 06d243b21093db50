"""The callbacks that watch a key of the logs, and the keys that metrics give."""

from __future__ import annotations

import re
from typing import NamedTuple

from tf_leak_lint._analysis.domain.objects import External, definition_of
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._libraries.keras.values import Callback, Configured, Loss, Metric

VALIDATION = "val_"
ALWAYS_LOGGED = ("loss", "lr", "learning_rate")
# Of every Keras. A `compile` that is given another is a subclass's, which decides what is logged.
COMPILE_KEYWORDS = frozenset(
    {"optimizer", "loss", "metrics", "loss_weights", "weighted_metrics", "sample_weight_mode"}
    | {"run_eagerly", "steps_per_execution", "jit_compile", "auto_scale_loss", "target_tensors"}
    | {"experimental_run_tf_function", "options", "run_metadata"}
)
# These add keys to the logs, or may.
_WRITES_LOGS = ("LambdaCallback", "Callback", "CallbackList")
_ONLY_SHOW_LOGS = ("tqdm.", "keras_tqdm.", "livelossplot.", "wandb.", "mlflow.", "neptune.")
# Which of the two is logged depends on the version and on how the metric is given.
_SHORT_NAMES = {
    "mae": "meanabsoluteerror",
    "mse": "meansquarederror",
    "mape": "meanabsolutepercentageerror",
    "msle": "meansquaredlogarithmicerror",
    "kld": "kldivergence",
    "kullbackleiblerdivergence": "kldivergence",
    "cosine": "cosineproximity",
}
_BETTER_HIGH = re.compile(r"(val_)?(acc|\w*accuracy|auc|precision|recall|f1_score)")
_BETTER_LOW = re.compile(r"(val_)?(loss|mae|mse|(root_)?mean_\w+_error)")


class _Parameters(NamedTuple):
    monitor: int
    mode: int
    patience: int | None
    default_patience: int
    failure: str


_MONITORS = {
    "EarlyStopping": _Parameters(0, 4, 2, 0, "it never stops the training"),
    "ReduceLROnPlateau": _Parameters(0, 4, 2, 10, "it never lowers the rate"),
    "ModelCheckpoint": _Parameters(1, 5, None, 0, "the best model is never picked"),
}


class Monitor(NamedTuple):
    """None is not known."""

    key: str | None
    mode: str | None
    patience: float | None
    failure: str  # what comes of it when it sees nothing

    @property
    def better_mode(self) -> str | None:
        key = self.key or ""
        return (
            "max" if _BETTER_HIGH.fullmatch(key) else "min" if _BETTER_LOW.fullmatch(key) else None
        )


def monitor_of(callback: Value) -> Monitor | None:
    if not isinstance(callback, Callback) or callback.of_class is not None:
        return None
    at, given = _MONITORS.get(callback.class_name), callback.settings
    if at is None or given.is_open:
        return None
    if callback.class_name == "ModelCheckpoint":
        is_choosy = given.get(3, "save_best_only")
        if is_choosy is None or not is_choosy.constant:
            return None
    key, mode = given.get(at.monitor, "monitor"), given.get(at.mode, "mode")
    patience = given.get(at.patience, "patience")
    waits = patience.constant if patience else at.default_patience
    return Monitor(
        "val_loss" if key is None else _text(key),
        "auto" if mode is None else _text(mode),
        None if isinstance(waits, str) else waits,
        at.failure,
    )


def _text(value: Value) -> str | None:
    return value.constant if isinstance(value.constant, str) else None


def may_write_logs(listener: Value) -> bool:
    base = listener.base
    if isinstance(base, Unknown) and base.name.startswith(_ONLY_SHOW_LOGS):
        return False
    return not isinstance(base, Callback) or bool(base.of_class) or base.class_name in _WRITES_LOGS


def kind_of(given: Value) -> str | None:
    """Of one of Keras's own losses or metrics, however it is spelt: `binarycrossentropy`."""
    base, name = given.base, given.constant
    if isinstance(base, Configured) and base.of_class is None and given.exact:
        name = base.class_name
    elif isinstance(base, External) and base.name.startswith(("keras.", "tf.")) and given.exact:
        name = base.name.rpartition(".")[2]
    return name.replace("_", "").lower() if isinstance(name, str) else None


def key_of(metric: Value) -> str | None:
    """The name under which it is logged, as near as all versions agree."""
    base = metric.base
    if isinstance(base, (Metric, Loss)):
        if base.of_class is not None or base.settings.is_open or "Wrapper" in base.class_name:
            return None
        named = [*filter(None, map(_text, base.settings.positional))]
        if named and len(base.settings.positional) > 1:
            return None
        if (name := base.settings.get(None, "name")) is not None:
            return _text(name)
        return named[0] if named else re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", base.class_name).lower()
    if isinstance(base, External):
        return base.name.rpartition(".")[2]
    if (function := definition_of(metric)) is not None:
        return function.definition.name if function is base else None
    return _text(metric)


def may_be_same_key(first: str, second: str) -> bool:
    """A second metric of a class gets a number, and versions differ in case and abbreviation."""
    one, other = (re.sub(r"_\d+$|[_<>]", "", key).lower() for key in (first, second))
    return _SHORT_NAMES.get(one, one) == _SHORT_NAMES.get(other, other)
