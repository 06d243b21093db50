"""Keras's many spellings, its version and its back end."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Unknown, Value, Why
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.members import member
from tf_leak_lint._libraries.tensorflow import ops
from tf_leak_lint._libraries.tensorflow.events import SetsSeed
from tf_leak_lint._libraries.tensorflow.names import recording

library = Library("keras")
library.costly_names |= {"Model", "Sequential", "load_model", "clone_model", "model_from_json"}
library.costly_names |= {"compile", "fit", "predict", "evaluate", "clear_session"}
for _pattern, _name in (
    (r"tf(\.contrib)?\.keras|tf_keras|keras_core|keras\._tf_keras\.keras", "keras"),
    (r"keras\.(api(\._v[12]\.keras)?|src)", "keras"),
    (r"keras\.(models|engine(\.training|\.sequential|\.topology|\.base_layer)?)", "keras"),
    (r"keras\.Layer", "keras.layers.Layer"),
    (r"keras\.backend\.tensorflow_backend", "keras.backend"),
    (r"keras\.optimizers\.experimental", "keras.optimizers"),
):
    library.respell(_pattern, _name)

BACKEND_VARIABLE = "KERAS_BACKEND"
LEGACY_VARIABLE = "TF_USE_LEGACY_KERAS"

library.fallback("keras")(ops.unlisted)
library.function("keras.utils.set_random_seed")(recording(SetsSeed))
library.function("keras.{backend,utils}.clear_session")(recording(events.ClearsSession))


library.function("keras.backend.{set_learning_phase,learning_phase_scope}")(
    recording(events.SetsLearningPhase)
)
library.function("keras.config.set_backend")(recording(events.PicksBackend))

# One value for every call, so that two tests of it agree.
_backend = member(lambda born, _: Unknown(born, (), why=Why.LIBRARY), "backend")


@library.function("keras.{backend,config}.backend")
def _current_backend(call: Call) -> Value | None:
    return _backend(call._replace(subject=call.machine.external("keras")))
