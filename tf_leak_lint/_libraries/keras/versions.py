"""The names and calls that show which Keras a program is written for."""

from __future__ import annotations

import re

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.values import Metric
from tf_leak_lint._libraries.tensorflow.events import MakesVariable
from tf_leak_lint._libraries.tensorflow.names import note_version

library = Library("keras.versions")

_KERAS = re.compile(r"(?P<through>tensorflow\.(compat\.v[12]\.)?)?keras\.(?P<name>.+)")
_ONLY_IN_KERAS_3 = re.compile(
    r"(ops|random|tree|config|distribution|_tf_keras|Variable|KerasTensor|StatelessScope"
    r"|utils\.PyDataset|layers\.TFSMLayer)\b"
)
_ONLY_IN_KERAS_2 = re.compile(
    r"(engine|experimental|optimizers\.legacy|(layers|optimizers|mixed_precision)\.experimental"
    r"|layers\.(core|convolutional|advanced_activations|normalization|merge|recurrent|pooling"
    r"|embeddings|wrappers|noise|CuDNN\w+)"
    r"|utils\.((np|generic|vis|data|layer|conv)_utils|multi_gpu_model)|wrappers\.scikit_learn"
    r"|backend\.(tensorflow_backend|get_session|function|(set_)?learning_phase))\b"
)
# Keras 3 keeps these only under `tf.keras`.
_ONLY_IN_THE_PACKAGE_2 = re.compile(
    r"(preprocessing\.(text|image\.ImageDataGenerator)|backend\.(gradients|mean|set_value))\b"
)


@library.mention("tensorflow keras tf_keras keras_core tensorflow_addons")
def _note_mention(call: Call) -> None:
    root, spelled = call.name.partition(".")[0], _KERAS.fullmatch(call.name)
    if root == "tensorflow":
        note_version(call)
    if root in ("tf_keras", "keras_core"):
        call.record(events.PicksKeras).major = "2" if root == "tf_keras" else "3"
    elif root == "tensorflow_addons":
        call.record(events.NeedsKeras2)
    elif spelled is not None:
        name, is_package = spelled["name"], not spelled["through"]
        if is_package:
            call.record(events.NamesKerasPackage)
        if _ONLY_IN_KERAS_3.match(name):
            call.record(events.PicksKeras).major = "3"
        elif _ONLY_IN_KERAS_2.match(name) or (is_package and _ONLY_IN_THE_PACKAGE_2.match(name)):
            call.record(events.NeedsKeras2)


# The kinds of event that `fails_on_keras_3` judges.
TELLING = (events.UsesModel, events.MakesOptimizer, events.ResetsMetric, MakesVariable)


def fails_on_keras_3(call: Event) -> bool:
    """Whether only Keras 2 has this method, or takes these arguments."""
    first = call.arguments.get(0, "filepath")
    text = first.constant if first and isinstance(first.constant, str) else None
    match call:
        case events.FitsGenerator() | events.PredictsGenerator():
            return True
        case events.MakesOptimizer():
            return "lr" in call.arguments.keywords
        case events.ResetsMetric(name="reset_states"):
            return isinstance(call.subject.base, Metric)
        case events.UsesModel(name="save_weights") if text:
            return not text.endswith(".weights.h5")
        case events.UsesModel(name="save") if text:
            return not text.endswith((".keras", ".h5", ".hdf5"))
        case MakesVariable(name="add_weight"):
            return text is not None
    return False
