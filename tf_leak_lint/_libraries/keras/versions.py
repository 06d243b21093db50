"""The names that show which Keras a program is written for."""

from __future__ import annotations

import re

from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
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
