"""Make every run draw the same random numbers, whether its code is eager or in a graph."""

import collections
import functools
import hashlib
import inspect
import itertools
import random
import sys
import threading
import traceback
import types
from typing import Any, Callable, Dict, NamedTuple, Tuple

from ..patching import Function, after_import, loaded, wrap

_SEED = 0
_TF = "tensorflow.python."
_KERAS_BATCH_SIZE = 32

_PASSING_ON = ("random", "numpy", __name__.partition(".")[0])

_requests: Any = collections.Counter()


def _entropy(bits: int) -> int:
    """Each module has a stream of its own, so that one more library shifts no other's seeds."""
    frame: Any = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _PASSING_ON:
        frame = frame.f_back
    module = frame.f_globals.get("__name__")
    _requests[module] += 1
    digest = hashlib.sha512(f"{module} {_requests[module]}".encode()).digest()
    return int.from_bytes(digest, "big") % (1 << bits)


def seed_python_and_numpy() -> None:
    """Generators that would be seeded by the system, such as a Gym environment's, are too."""

    def without_entropy(original: Function) -> Function:
        def seed(generator: Any, a: Any = None, *args: Any, **kwargs: Any) -> None:
            is_tempfiles = sys._getframe(2).f_globals.get("__name__") == "tempfile"
            chosen = _entropy(64) if a is None and not is_tempfiles else a
            original(generator, chosen, *args, **kwargs)

        return seed

    def attach_to_numpy(module: Any) -> None:
        bit_generator = loaded(module.__name__, "bit_generator")
        if bit_generator is not None:
            bit_generator.randbits = _entropy
        module.seed(_SEED)

    def attach_to_gym(module: Any) -> None:
        def create_seed(original: Function) -> Function:
            return lambda a=None, **kw: original(_entropy(32) if a is None else a, **kw)

        wrap(module, "create_seed", create_seed)

    wrap(random.Random, "seed", without_entropy)
    random.seed = vars(random)["_inst"].seed
    random.seed(_SEED)
    after_import("numpy.random", attach_to_numpy)
    after_import("gym.utils.seeding", attach_to_gym)


class _Draw(NamedTuple):
    graph_name: str
    functions: Tuple[int, ...]
    graph: int


def _functions_being_traced() -> Tuple[int, ...]:
    """Two methods of one name, and one method of two objects, are different functions."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    owners = (each.f_locals.get("self") for each in frames if each.f_code.co_name == "__call__")
    return tuple(id(owner) for owner in owners if type(owner).__name__ == "Function")


class _RandomOps:
    """Replaces TensorFlow's stateful random ops by stateless ones, seeded by a count of the draws.

    A stateful op has a stream of its own in each graph, and another in eager code. Python counts,
    since a variable in the user's graphs would keep them from being saved.
    """

    def __init__(self, tf: Any, write: Callable[..., None]) -> None:
        self._tf, self._write = tf, write
        self._has_own_seed = False
        self._drawers: Dict[Any, _Draw] = {}  # the first, by real seeds
        self._draws = itertools.count()
        self._thread = threading.local()
        self._stateless: Any = sys.modules[_TF + "ops.gen_stateless_random_ops"]

    def attach(self) -> None:
        ops, stateless = sys.modules[_TF + "ops.gen_random_ops"], self._stateless
        replacements: Dict[str, Function] = {
            "random_uniform": self._plain(stateless.stateless_random_uniform),
            "random_standard_normal": self._plain(stateless.stateless_random_normal),
            "truncated_normal": self._plain(stateless.stateless_truncated_normal),
            "random_uniform_int": self._integers,
            "multinomial": self._multinomial,
            "random_shuffle": self._shuffle,
            "random_gamma": self._gamma,
            "random_poisson_v2": self._poisson,
        }
        for name, replacement in replacements.items():
            wrap(ops, name, functools.partial(self._replaced, replacement))
        random_ops: Any = sys.modules[_TF + "ops.random_ops"]
        get_seed = functools.partial(self._get_seed, random_ops.random_seed.get_seed)
        random_ops.random_seed = types.SimpleNamespace(get_seed=get_seed)
        wrap(loaded(_TF + "eager.context", "Context"), "_set_global_seed", self._restarting)
        for module in ("data.ops.structured_function", "data.ops.dataset_ops"):
            if wrap(loaded(_TF + module, "StructuredFunctionWrapper"), "__init__", self._pipeline):
                break

    def _restarting(self, original: Function) -> Function:
        def set_global_seed(*args: Any) -> None:
            self._draws, self._has_own_seed = itertools.count(), args[1] is not None
            original(*args)

        return set_global_seed

    def _pipeline(self, original: Function) -> Function:
        """Its functions run ahead on other threads, and are graphs before and after any fix."""

        def trace(*args: Any, **kwargs: Any) -> None:
            was = getattr(self._thread, "is_in_pipeline", False)
            self._thread.is_in_pipeline = True
            try:
                original(*args, **kwargs)
            finally:
                self._thread.is_in_pipeline = was

        return trace

    def _can_count(self) -> bool:
        if getattr(self._thread, "is_in_pipeline", False):
            return False
        if self._tf.executing_eagerly():
            return True
        graph = self._tf.compat.v1.get_default_graph()
        if sys.modules[_TF + "ops.control_flow_util"].GraphOrParentsInXlaContext(graph):
            self._write("xla_random")  # XLA cannot call Python
            return False
        return True

    def _get_seed(self, original: Function, op_seed: Any) -> Tuple[Any, Any]:
        """Without a draw from the stream that also seeds the shuffling of data sets."""
        can_count, is_seeded = self._can_count(), self._has_own_seed or op_seed is not None
        is_graph = can_count and not self._tf.executing_eagerly()
        self._thread.real_seeds = original(op_seed) if is_graph and is_seeded else None
        seeds: Tuple[Any, Any] = original(op_seed or 0 if can_count else op_seed)
        return seeds

    def _drawer(self, stream: int) -> Callable[[], Any]:
        """Under a seed every graph numbers its ops from zero, so two may draw the same numbers.

        Counting the draws would hide that, so it is recorded.
        """
        seeds = vars(self._thread).pop("real_seeds", None)
        graph = self._tf.compat.v1.get_default_graph()
        op = _Draw(
            getattr(graph, "name", ""), _functions_being_traced() if seeds else (), id(graph)
        )

        def draw() -> Any:
            first = self._drawers.setdefault(seeds, op)
            is_retraced = first.functions == op.functions and first.graph != op.graph
            if seeds and first is not op and not is_retraced:
                self._write("shared_draws", f"`{first.graph_name}` and `{op.graph_name}`")
            return self._next_seed(stream)

        return draw

    def _next_seed(self, stream: int) -> Any:
        return sys.modules["numpy"].array([stream, next(self._draws)], "int64")

    def _replaced(self, replacement: Function, original: Function) -> Function:
        signature = inspect.signature(original)

        def draw(*args: Any, **kwargs: Any) -> Any:
            if not self._can_count():
                return original(*args, **kwargs)
            named = dict(signature.bind(*args, **kwargs).arguments)
            named.pop("name", None)
            stream = (named.pop("seed", 0) or 0) * 2**31 + (named.pop("seed2", 0) or 0)
            if self._tf.executing_eagerly():
                return replacement(self._next_seed(stream), **named)
            seed = self._tf.numpy_function(self._drawer(stream), [], self._tf.int64)
            seed.set_shape([2])
            return replacement(seed, **named)

        return draw

    def _plain(self, op: Function) -> Function:
        return lambda seed, shape, dtype: op(shape, seed, dtype)

    def _integers(self, seed: Any, shape: Any, minval: Any, maxval: Any) -> Any:
        return self._stateless.stateless_random_uniform_int(shape, seed, minval, maxval)

    def _multinomial(self, seed: Any, **arguments: Any) -> Any:
        return self._stateless.stateless_multinomial(seed=seed, **arguments)

    def _shuffle(self, seed: Any, value: Any) -> Any:
        tf = self._tf
        value = tf.convert_to_tensor(value)
        if value.shape.rank == 0:
            return value
        keys = self._stateless.stateless_random_uniform(tf.shape(value)[:1], seed, tf.float64)
        return tf.ensure_shape(tf.gather(value, tf.argsort(keys)), value.shape)

    def _extended(self, shape: Any, parameter: Any) -> Any:
        tf = self._tf
        return tf.concat([tf.cast(shape, tf.int32), tf.shape(parameter)], 0)

    def _gamma(self, seed: Any, shape: Any, alpha: Any) -> Any:
        return self._stateless.stateless_random_gamma_v2(self._extended(shape, alpha), seed, alpha)

    def _poisson(self, seed: Any, shape: Any, rate: Any, dtype: Any = "int64") -> Any:
        whole = self._extended(shape, rate)
        return self._stateless.stateless_random_poisson(whole, seed, rate, dtype)


def seed_tensorflow(tf: Any, is_deterministic: bool, write: Callable[..., None]) -> None:
    def fixed_state(_original: Function) -> Function:
        def ints(shape: Any, dtype: Any = "int64") -> Any:
            return tf.fill(shape, tf.cast(_entropy(31), dtype))

        return ints

    tf.compat.v1.set_random_seed(_SEED)
    _RandomOps(tf, write).attach()
    wrap(sys.modules.get(_TF + "ops.stateful_random_ops"), "non_deterministic_ints", fixed_state)
    if is_deterministic:
        (loaded(_TF + "framework.config", "enable_op_determinism") or bool)()


def keep_order_of_one_batch(model: type) -> None:
    """Shuffling a lone batch changes nothing but which row gets which of dropout's numbers."""

    def decorate(original: Function) -> Function:
        signature = inspect.signature(original)

        def fit(*args: Any, **kwargs: Any) -> Any:
            call = signature.bind(*args, **kwargs)
            named = call.arguments
            first = next(iter(sys.modules["tensorflow"].nest.flatten(named.get("x"))), None)
            rows = next(iter(getattr(first, "shape", ())), None)
            if rows is not None and rows <= (named.get("batch_size") or _KERAS_BATCH_SIZE):
                named["shuffle"] = False
            return original(*call.args, **call.kwargs)

        return fit

    wrap(model, "fit", decorate)
