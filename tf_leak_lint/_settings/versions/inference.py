"""Fills in the versions and the back end that the settings leave open, and says from where."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.paths import relative
from tf_leak_lint._settings.model import BACKENDS, Settings
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.versions.declarations import declarations_in
from tf_leak_lint._settings.versions.files import names_in
from tf_leak_lint._settings.versions.resolution import Resolution, packages_in, resolve
from tf_leak_lint._settings.versions.variables import values_in

_FIRST_WITH_KERAS_3 = (2, 16)


class _Fact(NamedTuple):
    value: str | None
    origin: str


class Inference:
    """Reads each folder once."""

    def __init__(self) -> None:
        names = cache(names_in)
        self._declarations = cache(lambda folder: declarations_in(folder, names(folder)))
        self._resolve = cache(lambda package, folder: resolve(package, self._declarations(folder)))
        self._values = cache(lambda variable, folder: values_in(folder, names(folder), variable))

    def complete(self, settings: Settings, folders: Sequence[Path]) -> Settings:
        """`folders` run from the checked file's up to the root of its repository."""
        given = settings.options
        stated = relative(settings.file) if settings.file else ""
        tensorflow: _Fact | None
        if given.tensorflow:
            # The setting overrules the pins, and with them the Keras that they bring.
            tensorflow, pinned_keras = _Fact(given.tensorflow, stated), None
        else:
            tensorflow, pinned_keras = self._pinned(folders)
        keras = _Fact(given.keras, stated) if given.keras else self._legacy(folders) or pinned_keras
        options = given._replace(
            tensorflow=tensorflow.value if tensorflow else None,
            keras=keras.value if keras else None,
        )
        backend = _Fact(given.backend, stated) if given.backend else self._backend(options, folders)
        facts = {"TensorFlow version": tensorflow, "Keras version": keras, "back end": backend}
        origins = [_sentence(subject, fact) for subject, fact in facts.items() if fact]
        if tensorflow is None:
            origins.insert(0, "the TensorFlow version is unknown: no setting or file names it")
        options = options._replace(backend=backend.value if backend else None)
        return settings._replace(options=options, origins=tuple(origins))

    def _pinned(self, folders: Sequence[Path]) -> tuple[_Fact | None, _Fact | None]:
        """TensorFlow, and a Keras that is pinned no farther away."""
        keras = None
        for folder in folders:
            keras = keras or self._resolve("keras", folder)
            if tensorflow := self._resolve("tensorflow", folder):
                is_open = keras is None or keras.version is None
                return _fact(tensorflow), (is_open and _keras_of(tensorflow)) or _fact(keras)
        return None, _fact(keras)

    def _legacy(self, folders: Sequence[Path]) -> _Fact | None:
        switch = self._variable("TF_USE_LEGACY_KERAS", folders)
        return _Fact("2", switch.origin) if switch and switch.value in ("1", "true") else None

    def _backend(self, options: Options, folders: Sequence[Path]) -> _Fact | None:
        if _predates_keras_3(options):
            return None
        if chosen := self._variable("KERAS_BACKEND", folders):
            return chosen if chosen.value in BACKENDS else chosen._replace(value=None)
        declared = [found for folder in folders for found in self._declarations(folder)]
        installed = packages_in(declared) & set(BACKENDS)
        if options.keras and not options.tensorflow and installed in ({"jax"}, {"torch"}):
            (backend,) = installed
            file = next(found.file for found in declared if backend in packages_in([found]))
            return _Fact(backend, relative(file))
        return None

    def _variable(self, name: str, folders: Sequence[Path]) -> _Fact | None:
        if value := os.environ.get(name, "").strip():
            return _Fact(value.lower(), f"{name} in the environment")
        for folder in folders:
            if values := self._values(name, folder):
                files = " and ".join(sorted(set(map(relative, values.values()))))
                return _Fact(next(iter(values)) if len(values) == 1 else None, f"{name} in {files}")
        return None


def _fact(resolution: Resolution | None) -> _Fact | None:
    return resolution and _Fact(resolution.version, " and ".join(map(relative, resolution.files)))


def _keras_of(tensorflow: Resolution) -> _Fact | None:
    """What a range says of Keras, which its major version alone would not."""
    majors = {"3" if series >= _FIRST_WITH_KERAS_3 else "2" for series in tensorflow.series}
    fact = _fact(tensorflow)
    if fact and fact.value == "2" and len(majors) == 1:
        return fact._replace(value=majors.pop())
    return None


def _predates_keras_3(options: Options) -> bool:
    if options.keras:
        return int(options.keras.partition(".")[0]) < 3
    if options.tensorflow is None or options.tensorflow == "2":
        return False
    return tuple(map(int, options.tensorflow.split("."))) < _FIRST_WITH_KERAS_3


def _sentence(subject: str, fact: _Fact) -> str:
    if fact.value is None:
        return f"the {subject} is unknown: it is left open by {fact.origin}"
    return f"the {subject} is {fact.value}, from {fact.origin}"
