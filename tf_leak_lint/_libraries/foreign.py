"""Libraries whose objects have a `fit`, a `predict` or a `compile` of their own."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("foreign")
TENSOR_LIBRARIES = frozenset({"torch", "torchvision", "paddle", "mxnet", "jax", "flax"})
NO_GRADIENT = "torch.no_grad"
TORCH_MODULE_METHODS = frozenset(
    {"parameters", "named_parameters", "state_dict", "load_state_dict", "zero_grad", "cuda", "to"}
    | {"train", "eval"}
)
library.unbound_names |= {name: name for name in ("torch", "paddle", "jax")}
library.foreign_roots |= TENSOR_LIBRARIES | {
    *("xgboost", "lightgbm", "catboost", "statsmodels", "ultralytics", "gensim", "prophet"),
    *("fasttext", "stable_baselines", "stable_baselines3", "sb3_contrib", "paddleocr", "pickle"),
    *("re", "tflearn", "tensorlayer", "deepxde", "fastai", "sonnet", "gpflow", "datasets"),
    *("onnxruntime", "coremltools", "pytorch_lightning", "lightning", "timm"),
}


@library.function("torch.utils.data.DataLoader")
def _loader(call: Call) -> Value:
    return Unknown(call.now, call.inputs, cardinality=Cardinality(None, LoopKind.BATCHES))


@library.guess("{to,cuda,cpu,detach,float,long,half,double,unsqueeze,permute}", needs="torch")
def _move(call: Call) -> Value:
    return Unknown(call.now, call.inputs, name="torch.Tensor")


def is_foreign_tensor(value: Value) -> bool:
    base = value.base
    return isinstance(base, Unknown) and base.name.partition(".")[0] in TENSOR_LIBRARIES
