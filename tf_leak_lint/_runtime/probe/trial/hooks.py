"""The functions of TensorFlow and Keras that a trial watches."""

import contextlib
import functools
import inspect
import os
import sys
import threading
import weakref
from typing import Any, Iterator, List, Optional

from .. import graphs
from ..frames import Line
from ..hooks import past_wrappers
from ..patching import Function, guarded, loaded, observe, wrap
from .recorder import Recorder
from .settings import Settings

_TF = "tensorflow.python."
_ANSWERS = {
    "__call__": "model",
    "predict": "model",
    "predict_on_batch": "model",
    "evaluate": "evaluation",
    "test_on_batch": "evaluation",
    "fit": None,
    "train_on_batch": None,
}
_OPTIMIZER_BASES = ("Optimizer", "OptimizerV2", "_BaseOptimizer", "BaseOptimizer")
_FRAMEWORKS = ("tensorflow", "keras", "tf_keras")
_GO_BETWEENS = (__name__, _TF + "saved_model.load", _TF + "saved_model.function_deserialization")


class _Thread(threading.local):
    is_in_call = False  # of a model or a function: only the outermost one answers the program
    is_in_update = False  # an optimizer may hand on to another


class Hooks:
    def __init__(self, recorder: Recorder, settings: Settings) -> None:
        self._recorder, self._settings = recorder, settings
        self._thread = _Thread()
        self._pid = os.getpid()
        self._tf: Any = None
        self._models: List[type] = []
        self._has_trained: Any = weakref.WeakKeyDictionary()  # by compiled function

    def attach_to_tensorflow(self, tf: Any) -> None:
        self._tf, recorder = tf, self._recorder
        graphs.listen(recorder.on_trace, lambda _: None, lambda _: None)
        functions = sys.modules.get(_TF + "eager.polymorphic_function.polymorphic_function")
        functions = functions or sys.modules[_TF + "eager.def_function"]
        wrap(vars(functions)["Function"], "__call__", self._function)
        wrap(loaded(_TF + "eager.function", "ConcreteFunction"), "__call__", self._concrete)
        wrap(loaded(_TF + "autograph.impl.api"), "_convert_actual", past_wrappers)
        wrap(tf.GradientTape, "__enter__", self._tape)
        wrap(tf.GradientTape, "gradient", self._gradient)
        variables = vars(sys.modules[_TF + "ops.resource_variable_ops"])
        for name in ("ResourceVariable", "UninitializedVariable"):
            observe(variables[name], "__init__", recorder.variables.on_made)
        wrap(loaded(_TF + "client.session", "BaseSession"), "run", self._session)

    def attach_to_keras(self, keras: Any, model: type) -> None:
        backend = loaded(keras.__name__, "backend", "backend")
        if backend and backend() != "tensorflow":
            self._recorder.stop("unsupported", f"runs Keras on {backend()}")
        self._models.append(model)
        for name, kind in _ANSWERS.items():
            wrap(model, name, functools.partial(self._model_method, model, name, kind))
        for optimizer in _optimizer_classes(keras.__name__):
            for name in {"apply", "apply_gradients"}.intersection(vars(optimizer)):
                wrap(optimizer, name, self._update)

    def _is_eager(self) -> bool:
        return os.getpid() == self._pid and bool(self._tf.executing_eagerly())

    def _runs_functions_eagerly(self) -> bool:
        return bool(getattr(self._tf.config, "functions_run_eagerly", bool)())  # since 2.3

    @contextlib.contextmanager
    def _recording(self, event: str, function: Optional[Line] = None) -> Iterator[Recorder]:
        recorder = self._recorder
        with recorder.lock:
            recorder.pause(event, function)
            try:
                yield recorder
            except Exception as error:
                recorder.stop("unsupported", f"could not be recorded: {error!r}")
            recorder.resume()

    def _inside(self, flag: str, original: Function, args: Any, kwargs: Any) -> Any:
        was = getattr(self._thread, flag)
        setattr(self._thread, flag, True)
        try:
            return original(*args, **kwargs)
        finally:
            setattr(self._thread, flag, was)

    def _arrays(self, result: Any) -> List[Any]:
        numpy = sys.modules["numpy"]
        leaves = self._tf.nest.flatten(result, expand_composites=True)
        plain = (int, float, numpy.ndarray, numpy.generic)
        return [
            numpy.asarray(leaf if isinstance(leaf, plain) else leaf.numpy())
            for leaf in leaves
            if isinstance(leaf, plain)
            or (type(leaf).__name__ == "EagerTensor" and leaf.dtype.is_numpy_compatible)
        ]

    def _model_method(
        self, model: type, name: str, kind: Optional[str], original: Function
    ) -> Function:
        def called(*args: Any, **kwargs: Any) -> Any:
            # Every layer shares Keras 3's `__call__`.
            is_outermost = not self._thread.is_in_call and isinstance(args[0], model)
            is_wanted = is_outermost and (name == "evaluate" or _is_users())  # `fit` validates
            if not (is_wanted and self._is_eager()):
                return original(*args, **kwargs)
            with self._recording("begin " + name):
                pass
            if kind:
                result = self._inside("is_in_call", original, args, kwargs)
            else:  # the callbacks of `fit` are the program's code again
                result = original(*args, **kwargs)
            with self._recording(name) as recorder:
                arrays = self._arrays(result) if kind else []
                if kind and arrays:  # a model that is being built answers with symbols
                    recorder.on_output(kind, name, arrays)
                    recorder.on_call()
            return result

        return called

    def _function(self, original: Function) -> Function:
        def called(*args: Any, **kwargs: Any) -> Any:
            if not self._is_eager():
                return original(*args, **kwargs)
            function, is_outermost = args[0], not self._thread.is_in_call
            body: Any = getattr(function, "python_function", None)
            code = getattr(inspect.unwrap(body), "__code__", None)
            home = (code.co_filename, code.co_firstlineno) if code else None
            with self._recording("begin function", home) as recorder:
                if self._has_trained.get(function, True):
                    recorder.on_step_begins()
                before = recorder.iterations()
            result = self._inside("is_in_call", original, args, kwargs)
            with self._recording("function", home) as recorder:
                is_graph = not self._runs_functions_eagerly()
                has_trained = is_graph and recorder.count_updates(before, is_graph)
                self._has_trained[function] = has_trained or self._has_trained.get(function, False)
                if is_outermost and _is_users():
                    is_model = isinstance(getattr(body, "__self__", body), tuple(self._models))
                    kind = "step" if has_trained else "model" if is_model else "function"
                    recorder.on_output(kind, getattr(body, "__name__", ""), self._arrays(result))
                    if not has_trained:
                        recorder.on_call()
            return result

        return called

    def _concrete(self, original: Function) -> Function:
        called = self._function(original)
        return lambda *args, **kw: (original if self._thread.is_in_call else called)(*args, **kw)

    def _tape(self, original: Function) -> Function:
        def enter(tape: Any) -> Any:
            if self._is_eager():
                with self._recording("tape") as recorder:
                    recorder.on_step_begins()
            return original(tape)

        return enter

    def _gradient(self, original: Function) -> Function:
        def gradient(tape: Any, target: Any, sources: Any, *args: Any, **kwargs: Any) -> Any:
            result = original(tape, target, sources, *args, **kwargs)
            trains = guarded(self._recorder.on_gradient, self._tf.nest.flatten(sources))
            if self._is_eager():
                with self._recording("gradient") as recorder:
                    if not trains and not self._thread.is_in_call:
                        recorder.on_output("gradient", "gradient", self._arrays(result))
                    recorder.on_gradient_taken()
            return result

        return gradient

    def _update(self, original: Function) -> Function:
        def apply(*args: Any, **kwargs: Any) -> Any:
            if self._thread.is_in_update or os.getpid() != self._pid:
                return original(*args, **kwargs)
            if not self._is_eager():
                with self._tf.init_scope():
                    self._recorder.on_traced_update(args[0])
                    self._note_settings(args[0])
                return self._inside("is_in_update", original, args, kwargs)
            with self._recording("begin update") as recorder:
                before = recorder.iterations(args[0])
                self._note_settings(args[0])
            result = self._inside("is_in_update", original, args, kwargs)
            with self._recording("update") as recorder:
                recorder.count_updates(before, is_graph=False)
            return result

        return apply

    def _note_settings(self, optimizer: Any) -> None:
        # A schedule may have no `get_config`, and a trace may still be making the learning rate.
        with contextlib.suppress(Exception):
            self._settings.on_update(optimizer)

    def _session(self, _original: Function) -> Function:
        return lambda *_, **__: self._recorder.stop("unsupported", "runs a graph in a `Session`")


def _is_users() -> bool:
    """Whether the program made this call. TensorFlow and Keras make their own, to train or save."""
    frame: Any = sys._getframe(1)
    while frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS):
        if frame.f_code.co_name == "load_partial":
            return False
        frame = frame.f_back
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _FRAMEWORKS


def _optimizer_classes(package: str) -> List[type]:
    """Each release has its bases in other modules, and Keras 2 has several of one name."""
    found = {
        vars(module).get(base)
        for name, module in list(sys.modules.items())
        if name.startswith(package + ".") and "optimizer" in name and module is not None
        for base in _OPTIMIZER_BASES
    }
    classes = [each for each in found if isinstance(each, type)]
    for each in classes:  # which grows as it goes
        classes += set(type.__subclasses__(each)).difference(classes)
    return classes
