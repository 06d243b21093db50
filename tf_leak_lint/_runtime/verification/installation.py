"""What an interpreter has to run the fixtures on."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from tf_leak_lint._errors import UsageError
from tf_leak_lint._evidence.runtime import OTHER_BACKENDS, Runtime
from tf_leak_lint._runtime.verification.sandbox import Sandbox


class Installation(NamedTuple):
    executable: str
    tensorflow: str | None
    keras: str | None
    python: str
    tells_heap: bool
    backend: str = "tensorflow"
    backend_version: str | None = None

    @property
    def runtime(self) -> Runtime:
        return Runtime(self.tensorflow, self.keras, self.backend)

    @property
    def title(self) -> str:
        if self.backend in OTHER_BACKENDS:
            return f"Keras {self.keras} on {OTHER_BACKENDS[self.backend]} {self.backend_version}"
        return f"TensorFlow {self.tensorflow}" + (f", Keras {self.keras}" if self.keras else "")


def environment_for(runtime: Runtime) -> dict[str, str]:
    """The variables that make a process choose this Keras and this back end."""
    return {
        "KERAS_BACKEND": runtime.backend or "tensorflow",
        "TF_USE_LEGACY_KERAS": str(int(runtime.has_legacy_keras)),
    }


def identify(python: str, environment: dict[str, str] | None = None) -> Installation:
    outcome = Sandbox(python, environment).run("identify", {})
    found = Installation(python, **outcome.result) if outcome.result else None
    if found and found.backend not in ("tensorflow", *OTHER_BACKENDS):
        raise UsageError(
            f"{python} runs Keras on `{found.backend}`, for which there are no fixtures. "
            "Set KERAS_BACKEND to tensorflow, jax or torch."
        )
    if found and found.backend_version:
        return found
    cause = outcome.stderr.rpartition("\n")[2] or f"it {outcome.failure}"
    if found or cause.endswith("No module named 'tensorflow'"):
        raise UsageError(
            f"{python} has no TensorFlow, nor Keras 3 on JAX or PyTorch. Name another interpreter "
            f"with --python, or install one: {shlex.quote(python)} -m pip install tensorflow"
        )
    raise UsageError(f"{python} cannot import TensorFlow or Keras: {cause}")
