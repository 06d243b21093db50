"""Hugging Face's Transformers: its Keras models and its tokenizers."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Layout, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import models
from tf_leak_lint._libraries.keras.layers import TRACED_OVERRIDES
from tf_leak_lint._libraries.tensorflow.values import Tensor

library = Library("transformers")
library.function("transformers.TF[A-Z]*")(models.build)
library.subclass("transformers.TF[A-Z]*Model")(models.build)
library.function("transformers.TF[A-Z]*.from_{pretrained,config}")(models.load)
library.calls_overrides("transformers.TF*", TRACED_OVERRIDES)


@library.guess("__call__")
def _tokenize(call: Call) -> Value | None:
    """`tokenizer(texts, padding=True, return_tensors="tf")` pads to the longest row."""
    padding = call.argument(None, "padding")
    if padding is None or "return_tensors" not in call.arguments.keywords:
        return None
    is_ragged = padding.constant in (True, "longest")
    return Tensor(call.now, call.inputs, Layout(ragged=True)) if is_ragged else None
