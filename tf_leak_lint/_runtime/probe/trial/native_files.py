"""Send the files that TensorFlow, h5py and other native code open through the overlay."""

import functools
import glob
import inspect
import os
import sys
import urllib.parse
from typing import Any, Callable, Dict

from ..patching import Function, after_import, wrap
from .overlay import Overlay

Mapper = Callable[[Any], Any]

_TF = "tensorflow.python."
# For each function, its parameters that name files, and the method of `_Paths` that maps them.
_OPS = {
    _TF + "ops.gen_io_ops": {
        "save": {"filename": "written"},
        "save_slices": {"filename": "written"},
        "save_v2": {"prefix": "written"},
        "merge_v2_checkpoints": {"checkpoint_prefixes": "written", "destination_prefix": "written"},
        "restore_v2": {"prefix": "checkpoint"},
        "write_file": {"filename": "written"},
    },
    _TF + "ops.gen_summary_ops": {"create_summary_file_writer": {"logdir": "written"}},
    _TF + "ops.gen_experimental_dataset_ops": {
        "dataset_to_tf_record": {"filename": "written"},
        "save_dataset": {"path": "written"},
        "save_dataset_v2": {"path": "written"},
        "snapshot_dataset": {"path": "written"},
        "snapshot_dataset_v2": {"path": "written"},
        "load_dataset": {"path": "tree"},
        "csv_dataset": {"filenames": "read"},
        "csv_dataset_v2": {"filenames": "read"},
    },
    _TF + "ops.gen_dataset_ops": {
        "cache_dataset": {"filename": "cache"},
        "cache_dataset_v2": {"filename": "cache"},
        "tf_record_dataset": {"filenames": "read"},
        "tf_record_dataset_v2": {"filenames": "read"},
        "text_line_dataset": {"filenames": "read"},
        "fixed_length_record_dataset_v2": {"filenames": "read"},
    },
}
_FINGERPRINTING = ("CreateFingerprintDef", "ReadSavedModelFingerprint", "SingleprintFromSM")
# Functions whose first parameter names a file.
_FUNCTIONS = {
    _TF + "training.py_checkpoint_reader": {"CheckpointReader": "checkpoint"},
    _TF + "profiler.profiler_v2": {"start": "written"},
    _TF + "client._pywrap_events_writer": {"EventsWriter": "written"},
    _TF + "lib.io._pywrap_record_io": {"RecordIterator": "read", "RandomRecordReader": "read"},
    "cv2": {"imwrite": "written", "imread": "read"},
    "sqlite3.dbapi2": {"connect": "database"},
}


class _Paths:
    def __init__(self, overlay: Overlay) -> None:
        self.read, self.tree, self._overlay = overlay.for_reading, overlay.whole_tree, overlay

    def written(self, path: Any) -> Any:
        return self._overlay.for_writing(path)

    def checkpoint(self, prefix: Any) -> Any:
        """A prefix names no file, but its index is one."""
        index = os.fsdecode(prefix) + ".index"
        current = self.read(index)
        return self.read(prefix) if current == index else current[: -len(".index")]

    def cache(self, prefix: Any) -> Any:
        """A whole one is only read."""
        is_whole = os.path.exists(os.fsdecode(prefix) + ".index")
        return self.checkpoint(prefix) if is_whole else self.written(prefix)

    def database(self, path: Any) -> Any:
        text = os.fsdecode(path)
        if ":memory:" in text or "mode=memory" in text:
            return path
        if text.startswith("file:"):
            uri = urllib.parse.urlsplit(text)
            copy = self.database(urllib.parse.unquote(uri.path))
            return f"file:{urllib.parse.quote(copy)}?{uri.query}"
        return self._overlay.for_writing(path, keeps_content=True)


def redirect(overlay: Overlay) -> None:
    paths = _Paths(overlay)
    for module, ops in _OPS.items():
        after_import(module, functools.partial(_redirect_ops, paths, ops))
    for module, functions in _FUNCTIONS.items():
        after_import(module, functools.partial(_redirect_functions, paths, functions))
    after_import(_TF + "ops.gen_io_ops", functools.partial(_redirect_reading_ops, overlay))
    after_import(_TF + "lib.io.file_io", lambda module: _redirect_gfile(overlay, module))
    after_import(_TF + "lib.io.tf_record", lambda module: _redirect_records(paths, module))
    after_import(_TF + "saved_model.pywrap_saved_model", lambda m: _redirect_fingerprints(paths, m))
    after_import("h5py._hl.files", lambda module: _redirect_h5py(overlay, module))


def _map_tensor(mapper: Mapper, value: Any) -> Any:
    """In a graph the names are known only when it runs."""
    tf: Any = sys.modules["tensorflow"]
    numpy: Any = sys.modules["numpy"]

    def map_array(names: Any) -> Any:
        return numpy.frompyfunc(lambda name: os.fsencode(mapper(name)), 1, 1)(names)

    names = tf.convert_to_tensor(os.fspath(value) if isinstance(value, os.PathLike) else value)
    known = tf.get_static_value(names)
    if known is not None:
        return tf.constant(map_array(known), tf.string)
    mapped = tf.numpy_function(map_array, [names], tf.string)
    mapped.set_shape(names.shape)
    return mapped


def _with_mapped(mappers: Dict[str, Mapper]) -> Callable[[Function], Function]:
    def decorate(original: Function) -> Function:
        signature = inspect.signature(original)

        def redirected(*args: Any, **kwargs: Any) -> Any:
            call = signature.bind(*args, **kwargs)
            for name, mapper in mappers.items():
                call.arguments[name] = mapper(call.arguments[name])
            return original(*call.args, **call.kwargs)

        return redirected

    return decorate


def _redirect_ops(paths: _Paths, ops: Dict[str, Dict[str, str]], module: Any) -> None:
    for op, parameters in ops.items():
        mappers: Dict[str, Mapper] = {
            name: functools.partial(_map_tensor, getattr(paths, use))
            for name, use in parameters.items()
        }
        wrap(module, op, _with_mapped(mappers))


def _redirect_reading_ops(overlay: Overlay, module: Any) -> None:
    read = functools.partial(_map_tensor, overlay.for_reading)
    wrap(module, "read_file", _with_mapped({"filename": read}))

    def decorate(original: Function) -> Function:
        def matching_files(pattern: Any, name: Any = None) -> Any:
            tf: Any = sys.modules["tensorflow"]
            known = tf.get_static_value(tf.convert_to_tensor(pattern))
            if known is None:
                return original(pattern, name)
            patterns = sys.modules["numpy"].ravel(sys.modules["numpy"].array(known, object))
            return tf.constant(sorted(tf.io.gfile.glob(list(patterns))), tf.string)

        return matching_files

    wrap(module, "matching_files", decorate)


def _with_first_mapped(mapper: Mapper, original: Function, place: int = 0) -> Function:
    def redirected(*args: Any, **kwargs: Any) -> Any:
        if len(args) > place:
            args = (*args[:place], mapper(args[place]), *args[place + 1 :])
        for name in {"logdir", "filename", "database", "path"}.intersection(kwargs):
            kwargs[name] = mapper(kwargs[name])
        return original(*args, **kwargs)

    return redirected


def _redirect_functions(paths: _Paths, functions: Dict[str, str], module: Any) -> None:
    for name, use in functions.items():
        original = getattr(module, name, None)
        if isinstance(original, type):
            _redirect_constructor(original, getattr(paths, use))
        else:
            wrap(module, name, functools.partial(_with_first_mapped, getattr(paths, use)))


def _redirect_constructor(kind: Any, mapper: Mapper) -> None:
    kind.__init__ = _with_first_mapped(mapper, kind.__init__, place=1)


def _redirect_records(paths: _Paths, module: Any) -> None:
    _redirect_constructor(module.TFRecordWriter, paths.written)


def _redirect_fingerprints(paths: _Paths, module: Any) -> None:
    """They read a SavedModel's folder, which is their last argument."""

    def redirected(original: Function, *args: Any, **kwargs: Any) -> Any:
        named = {name: paths.tree(value) for name, value in kwargs.items()}
        return original(*args[:-1], *map(paths.tree, args[-1:]), **named)

    fingerprinting = getattr(module, "fingerprinting", None)
    for name in (*_FINGERPRINTING, "SingleprintFromFP", "GetFingerprintMap"):
        if hasattr(fingerprinting, name):
            original = getattr(fingerprinting, name)
            setattr(fingerprinting, name, functools.partial(redirected, original))


def _redirect_h5py(overlay: Overlay, module: Any) -> None:
    def decorate(original: Function) -> Function:
        def make_fid(name: Any, mode: Any, *args: Any, **kwargs: Any) -> Any:
            if mode == "r":
                return original(overlay.for_reading(name), mode, *args, **kwargs)
            return original(overlay.for_writing(name, mode != "w"), mode, *args, **kwargs)

        return make_fid

    wrap(module, "make_fid", decorate)


class _GFile:
    """Stands in for the native module behind `tf.io.gfile`. Python's functions are redirected."""

    def __init__(self, overlay: Overlay, native: Any) -> None:
        self._overlay, self._native = overlay, native

    def __getattr__(self, name: str) -> Any:
        original = getattr(self._native, name)
        if name in ("BufferedInputStream", "FileExists", "IsDirectory", "Stat"):
            return _with_first_mapped(self._read, original)
        return original

    def _read(self, path: Any) -> Any:
        is_remote = "://" in os.fsdecode(path)
        found = self._overlay.resolve(path) if is_remote else None
        return path if found and not found.mode else self._overlay.for_reading(path)

    def WritableFile(self, path: Any, mode: bytes) -> Any:
        return self._native.WritableFile(self._overlay.for_writing(path, b"w" not in mode), mode)

    def RecursivelyCreateDir(self, path: Any) -> None:
        self._native.RecursivelyCreateDir(self._overlay.for_writing(path, keeps_content=True))

    CreateDir = RecursivelyCreateDir

    def _remove(self, native: Function, path: Any) -> None:
        found = self._overlay.resolve(path, follow=False)
        if found is None:
            native(path)
        elif found.mode:
            self._overlay.remove_tree(found)
        elif "://" not in found.path:
            native(found.copy)  # for TensorFlow's own error

    def DeleteFile(self, path: Any) -> None:
        self._remove(self._native.DeleteFile, path)

    def DeleteRecursively(self, path: Any) -> None:
        self._remove(self._native.DeleteRecursively, path)

    def CopyFile(self, source: Any, target: Any, overwrite: bool) -> None:
        new = self._overlay.for_writing(target, keeps_content=not overwrite)
        self._native.CopyFile(self._read(source), new, overwrite)

    def RenameFile(self, source: Any, target: Any, overwrite: bool) -> None:
        old = self._overlay.resolve(source, follow=False)
        if old and old.real_mode and (overwrite or not os.path.exists(target)):
            self._overlay.rename(source, target)
            return
        new = self._overlay.for_writing(target, keeps_content=not overwrite)
        self._native.RenameFile(old.copy if old else source, new, overwrite)

    def GetChildren(self, path: Any) -> Any:
        names = self._overlay.changed_listing(path)
        return self._native.GetChildren(self._read(path)) if names is None else names

    def GetMatchingFiles(self, pattern: Any) -> Any:
        text = os.fsdecode(pattern)
        if "://" in text:
            return self._native.GetMatchingFiles(pattern)
        return glob.glob(text)


def _redirect_gfile(overlay: Overlay, module: Any) -> None:
    module._pywrap_file_io = _GFile(overlay, module._pywrap_file_io)
