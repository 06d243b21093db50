"""Fills in the versions and the back end that the settings leave open, and says from where."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._evidence import Runtime
from tf_leak_lint._project.paths import relative
from tf_leak_lint._settings.model import BACKENDS, Overrides, Settings
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.versions.declarations import Declaration, declarations_in
from tf_leak_lint._settings.versions.files import names_in
from tf_leak_lint._settings.versions.installed import installed_in
from tf_leak_lint._settings.versions.resolution import Resolution, packages_in, resolve
from tf_leak_lint._settings.versions.variables import values_in


class _Fact(NamedTuple):
    value: str | None
    origin: str
    is_installed: bool = False


class Inference:
    """Reads each folder once."""

    def __init__(self) -> None:
        names = cache(names_in)
        self._read = cache(lambda folder: declarations_in(folder, names(folder)))
        self._installed = cache(lambda folder: installed_in(folder, names(folder)))
        self._values = cache(lambda variable, folder: values_in(folder, names(folder), variable))

    def complete(
        self,
        settings: Settings,
        overrides: Overrides,
        folders: Sequence[Path],
        own: Sequence[Declaration] = (),
    ) -> Settings:
        """`folders` run from the checked file's up to the root of its repository.

        `own` is what that file declares for itself.
        """
        given, stated = settings.options, relative(settings.file) if settings.file else ""
        tensorflow = _given(overrides.tensorflow, "--tensorflow") or _given(
            given.tensorflow, stated
        )
        keras = _given(overrides.keras, "the run") or _given(given.keras, stated)
        is_stated = keras is not None
        legacy = None if is_stated else self._legacy(folders)
        warnings: list[str] = []
        if tensorflow is None:  # a stated one overrules the pins, and the Keras that they bring
            tensorflow, pinned_keras = self._pinned(folders, own)
            keras = keras or pinned_keras
            warnings = [warning for folder in folders for warning in self._read(folder)[1]]
        declared = [found for folder in folders for found in self._read(folder)[0]]
        is_open = not is_stated and "tf-keras" in packages_in(declared)
        options = given._replace(
            tensorflow=tensorflow.value if tensorflow else None,
            keras=keras.value if keras else None,
            legacy_keras=True if legacy else None if is_open else False,
        )
        backend = _given(overrides.backend, "the run") or _given(given.backend, stated)
        backend = backend or self._backend(options, folders)
        facts = {
            "TensorFlow version": tensorflow,
            "Keras version": keras,
            "version of `tf.keras`": legacy,
            "back end": backend,
        }
        origins = [_sentence(subject, fact) for subject, fact in facts.items() if fact]
        if tensorflow is None:
            origins.insert(0, "the TensorFlow version is unknown: no setting or file names it")
        options = options._replace(backend=backend.value if backend else None)
        return settings._replace(
            options=options,
            origins=tuple(origins),
            warnings=tuple(warnings),
            is_version_installed=bool(tensorflow and tensorflow.is_installed),
        )

    def _pinned(
        self, folders: Sequence[Path], own: Sequence[Declaration]
    ) -> tuple[_Fact | None, _Fact | None]:
        """TensorFlow, and a Keras that is pinned no farther away.

        The project's environment decides among the releases that its files allow.
        """
        tensorflow = keras = None
        for declared in [own, *(self._read(folder)[0] for folder in folders)]:
            keras = keras or resolve("keras", declared)
            if tensorflow := resolve("tensorflow", declared):
                break
        installed = next(filter(None, map(self._installed, folders)), [])
        found = resolve("tensorflow", installed), resolve("keras", installed)
        if all(map(_allows, (tensorflow, keras), found)):
            tensorflow, keras = _narrowed(tensorflow, found[0]), _narrowed(keras, found[1])
        return (
            tensorflow
            and _Fact(tensorflow.version_or_range, _files(tensorflow), tensorflow is found[0]),
            keras and _Fact(keras.version, _files(keras)),
        )

    def _legacy(self, folders: Sequence[Path]) -> _Fact | None:
        switch = self._variable("TF_USE_LEGACY_KERAS", folders)
        return _Fact("2", switch.origin) if switch and switch.value in ("1", "true") else None

    def _backend(self, options: Options, folders: Sequence[Path]) -> _Fact | None:
        if Runtime(options.tensorflow, options.keras).keras_major == 2:
            return None
        if chosen := self._variable("KERAS_BACKEND", folders):
            return chosen if chosen.value in BACKENDS else chosen._replace(value=None)
        declared = [found for folder in folders for found in self._read(folder)[0]]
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


def _given(value: str | None, origin: str) -> _Fact | None:
    return _Fact(value, origin) if value else None


def _allows(declared: Resolution | None, installed: Resolution | None) -> bool:
    return declared is None or installed is None or installed.series <= declared.series


def _narrowed(declared: Resolution | None, installed: Resolution | None) -> Resolution | None:
    return declared if declared and len(declared.series) == 1 else installed or declared


def _files(resolution: Resolution) -> str:
    return " and ".join(map(relative, resolution.files))


def _sentence(subject: str, fact: _Fact) -> str:
    if fact.value is None:
        return f"the {subject} is unknown: it is left open by {fact.origin}"
    return f"the {subject} is {fact.value}, from {fact.origin}"
