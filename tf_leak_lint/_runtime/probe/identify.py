"""The entry that says which TensorFlow, Keras and back end an interpreter has."""

import json
from typing import Any, Dict

from . import frameworks, graphs, memory, patching


def main(job: Dict[str, Any]) -> None:
    keras = frameworks.load_keras()
    backend = keras.backend.backend() if hasattr(keras, "ops") else "tensorflow"
    found = dict(
        graphs.versions(),
        tells_heap=memory.heap_kib() is not None,
        backend=backend,
        backend_version=patching.loaded(backend, "__version__"),
    )
    with open(job["result"], "w", encoding="utf-8") as stream:
        json.dump(found, stream)
