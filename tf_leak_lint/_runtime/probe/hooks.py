"""The functions of TensorFlow, Keras and JAX that `run` watches."""

import sys
from typing import Any, Callable, Dict, List

from . import graphs
from .accounting import Accountant
from .clock import now
from .patching import Function, Patches, guarded, loaded, unwrapped
from .steps import Steps

KERAS_PACKAGES = ("keras", "tf_keras", "tensorflow.python.keras")
_MODEL_METHODS = {
    "model": ("__init__",),
    "compile": ("compile",),
    "pipeline": ("fit", "predict", "evaluate"),
    "batch": ("train_on_batch", "test_on_batch", "predict_on_batch"),
}
_AUTOGRAPH = "tensorflow.python.autograph.impl"
_JAX_COMPILATION = "/jax/core/compile/backend_compile_duration"

Decorator = Callable[[Function], Function]


class Hooks:
    def __init__(self, accountant: Accountant, steps: Steps, patches: Patches) -> None:
        self._accountant, self._steps, self._patches = accountant, steps, patches
        self.available: Dict[str, bool] = {}
        self.is_active = True

    def _locked(self, method: Function) -> Function:
        def locked(*args: Any) -> Any:
            with self._accountant.lock:
                return guarded(method, *args)

        return locked

    def _accounted(self, kind: str, subject: str) -> Decorator:
        enter, leave = self._locked(self._accountant.enter), self._locked(self._accountant.leave)

        def decorate(original: Function) -> Function:
            def accounted(*args: Any, **kwargs: Any) -> Any:
                call = enter(kind, subject, sys._getframe(1))
                if kind in ("batch", "pipeline"):
                    self._steps.on_call(sys._getframe(1))
                try:
                    return original(*args, **kwargs)
                finally:
                    if call is not None:
                        leave(call, args, kwargs)

            return accounted

        return decorate

    def _counted(self, original: Function) -> Function:
        accountant, thread, steps = self._accountant, self._accountant.thread, self._steps
        leave, on_xla = (
            self._locked(accountant.leave_function),
            self._locked(accountant.on_xla_call),
        )

        # This runs on every step of a healthy program, so it does little more than count.
        def counted(*args: Any, **kwargs: Any) -> Any:
            function = args[0]
            accountant.use_of(function).calls[0] += 1
            thread.function_calls += 1
            steps.on_call(sys._getframe(1))
            start = now() if getattr(function, "_jit_compile", False) else None
            try:
                return original(*args, **kwargs)
            finally:
                traced = thread.call is not None and thread.call.hook is not None
                if traced:
                    leave(sys._getframe(), function, args[1:], kwargs)
                if start is not None and not accountant.is_tracing():
                    on_xla(function, guarded(_shapes, [args, kwargs]), start, traced)

        return counted

    def _timed(self, original: Function) -> Function:
        on_run = self._locked(self._accountant.on_session_run)

        def timed(*args: Any, **kwargs: Any) -> Any:
            start = now()
            self._steps.on_call(sys._getframe(1))
            try:
                return original(*args, **kwargs)
            finally:
                on_run(now() - start)

        return timed

    def _stepping(self, kind: Any) -> Decorator:
        """`kind` may share the method with its base, as a model does with any layer."""

        def decorate(original: Function) -> Function:
            def stepping(*args: Any, **kwargs: Any) -> Any:
                if args and issubclass(type(args[0]), kind):
                    self._steps.on_call(sys._getframe(1))
                return original(*args, **kwargs)

            return stepping

        return decorate

    def _batch_end(self, original: Function) -> Function:
        def batch_end(*args: Any, **kwargs: Any) -> Any:
            self._steps.on_step(original.__name__)
            return original(*args, **kwargs)

        return batch_end

    def attach_to_tensorflow(self) -> None:
        accountant, patches, available = self._accountant, self._patches, self.available
        listeners = (accountant.on_trace, accountant.on_traced_node, accountant.on_node)
        on_trace, on_traced_node, on_node = map(self._locked, listeners)
        available.update(graphs.listen(on_trace, on_traced_node, on_node, patches))
        inside_function = loaded("tensorflow.python.framework.ops", "inside_function")
        accountant.is_tracing = inside_function or bool
        function = loaded("tensorflow.python.eager.def_function", "Function") or loaded(
            "tensorflow.python.eager.polymorphic_function.polymorphic_function", "Function"
        )
        patches.observe(function, "__init__", accountant.on_function_made)
        hook = patches.wrap(function, "__call__", self._counted)
        accountant.function_hook = hook.__code__ if hook else None
        available["arguments"] = bool(hook)
        patches.wrap(loaded(f"{_AUTOGRAPH}.api"), "_convert_actual", past_wrappers)
        context = loaded("tensorflow.python.eager.context", "Context")
        on_seed = self._locked(accountant.on_op_seed)
        available["seeds"] = patches.observe(context, "_internal_operation_seed", on_seed)
        session = loaded("tensorflow.python.client.session", "BaseSession")
        available["nodes"] &= bool(patches.wrap(session, "run", self._timed))
        patches.wrap(getattr(session, "_Callable", None), "__call__", self._timed)  # Keras's
        tape = loaded("tensorflow.python.eager.backprop", "GradientTape")
        patches.wrap(tape, "gradient", self._stepping(tape))

    def attach_to_keras(self, keras: Any) -> None:
        wrap = self._patches.wrap
        model = getattr(keras, "Model", None) or loaded(keras.__name__, "models", "Model")
        if model is None:
            self.available.setdefault("models", False)
            return
        self.available["models"] = True
        for kind, names in _MODEL_METHODS.items():
            for name in names:
                wrap(model, name, self._accounted(kind, name))
        wrap(model, "__call__", self._stepping(model))
        on_layer = self._locked(self._accountant.on_layer_made)
        layer = loaded(keras.__name__, "layers", "Layer")
        self._patches.observe(layer, "__init__", lambda _: on_layer(self._steps.activity()))
        optimizers = _classes(keras, "optimizer", ("Optimizer", "OptimizerV2"))
        self.available["optimizers"] = self.available.get("optimizers") or bool(optimizers)
        for kind, name in (("optimizer", "__init__"), ("batch", "apply_gradients")):
            # Two of the classes may inherit one method.
            for base in {getattr(each, name, None): each for each in optimizers}.values():
                wrap(base, name, self._accounted(kind, name))
        for callbacks in _classes(keras, "callback", ("CallbackList",)):
            for mode in ("train", "test", "predict"):
                wrap(callbacks, f"on_{mode}_batch_end", self._batch_end)
        backend = getattr(keras, "backend", None)
        original = getattr(backend, "clear_session", None)
        wrapper = wrap(backend, "clear_session", self._accounted("clear_session", ""))
        if wrapper is not None:
            for name, module in list(sys.modules.items()):  # it is exported under several names
                if "keras" in name and module and vars(module).get("clear_session") is original:
                    self._patches.replace(module, "clear_session", wrapper)

    def attach_to_jax(self, jax: Any) -> None:
        on_compilation = self._locked(self._accountant.on_jax_compilation)

        def listen(event: str, seconds: float, **_details: Any) -> None:
            if event == _JAX_COMPILATION and self.is_active:  # a listener cannot be taken back
                on_compilation(seconds)

        register = loaded(jax.__name__, "monitoring", "register_event_duration_secs_listener")
        self.available["xla"] = register is not None
        if register is not None:
            register(listen)

    def attach_to_torch(self, torch: Any) -> None:
        tensor = getattr(torch, "Tensor", None)
        self._patches.wrap(tensor, "backward", self._stepping(tensor))


def past_wrappers(original: Function) -> Function:
    """For `tf.function(model)`, AutoGraph must translate the library's function, and not ours."""

    def convert(entity: Any, *args: Any, **kwargs: Any) -> Any:
        return original(unwrapped(entity), *args, **kwargs)

    return convert


def _classes(keras: Any, topic: str, names: Any) -> List[type]:
    """Each release has them in other modules, and Keras 2 has several of one name."""
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name.startswith(f"{keras.__name__}.") and topic in name and module is not None
    ]
    found = {vars(module).get(name) for module in modules for name in names}
    return [each for each in found if isinstance(each, type)]


def _shapes(value: Any) -> List[Any]:
    kind = type(value)
    if kind is list or kind is tuple or kind is dict:
        items = value.values() if kind is dict else value
        return [shape for item in items for shape in _shapes(item)]
    if kind.__name__ == "EagerTensor":
        return [value._shape_tuple()]
    return [value.shape] if kind.__module__ == "numpy" and kind.__name__ == "ndarray" else []
