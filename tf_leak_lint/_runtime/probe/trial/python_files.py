"""Send what Python's own functions read, write and import through the overlay."""

import builtins
import functools
import importlib.machinery
import io
import os
import sys
import types
from typing import Any, Callable, Dict, Iterator, List, Optional

from ..patching import Function, loaded
from .overlay import Overlay, Resolved

_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_READERS = {  # and whether each follows a link
    **dict.fromkeys(("stat", "statvfs", "access", "chdir", "listxattr", "getxattr"), True),
    **dict.fromkeys(("lstat", "readlink"), False),
}
_ATTRIBUTE_WRITERS = ("chmod", "chown", "utime", "truncate", "setxattr", "removexattr", "mkfifo")
_PATH_KEYWORDS = ("path", "file", "src")


class _Builtin:
    """Like the function that it replaces, this does not become a method in a class's body."""

    def __init__(self, original: Function, replacement: Function) -> None:
        functools.update_wrapper(self, original)
        self._call = functools.partial(replacement, original)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not args:
            args = tuple(kwargs.pop(name) for name in _PATH_KEYWORDS if name in kwargs)
        return self._call(*args, **kwargs)

    def __reduce__(self) -> Any:
        return vars(self)["__wrapped__"].__reduce__()


class _DirEntry:
    def __init__(self, folder: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat(False).st_ino

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())


class _Scan:
    def __init__(self, entries: List[_DirEntry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_DirEntry]:
        return self

    def __next__(self) -> _DirEntry:
        return next(self._entries)

    def __enter__(self) -> "_Scan":
        return self

    def close(self, *_error: Any) -> None:
        pass

    __exit__ = close


class _Redirections:
    """Each takes the function that it replaces, and then that function's arguments."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay
        self._opened: Dict[int, str] = {}  # the folders that a `dir_fd` may stand for

    def _at(self, path: Any, options: Dict[str, Any], keyword: str = "dir_fd") -> Any:
        if options.get(keyword) not in self._opened:
            return path
        return os.path.join(self._opened[options.pop(keyword)], os.fsdecode(path))

    def open(self, original: Function, file: Any, mode: str = "r", *args: Any, **kw: Any) -> Any:
        if set(mode) & set("wax+"):
            copy = self._overlay.for_writing(file, "w" not in mode, follow="x" not in mode)
            return original(copy, mode, *args, **kw)
        return original(self._overlay.for_reading(file), mode, *args, **kw)

    def open_descriptor(self, original: Function, path: Any, flags: int, *a: Any, **kw: Any) -> Any:
        path = self._at(path, kw)
        if flags & _WRITING_FLAGS:
            must_be_new = bool(flags & os.O_EXCL and flags & os.O_CREAT)
            keeps_content = must_be_new or not flags & os.O_TRUNC
            copy = self._overlay.for_writing(path, keeps_content, follow=not must_be_new)
            return original(copy, flags, *a, **kw)
        descriptor = original(self._overlay.for_reading(path), flags, *a, **kw)
        self._opened[descriptor] = os.path.join(os.getcwd(), os.fsdecode(path))
        return descriptor

    def read(self, follow: bool, original: Function, path: Any, *args: Any, **kw: Any) -> Any:
        path = self._overlay.for_reading(self._at(path, kw), kw.get("follow_symlinks", follow))
        return original(path, *args, **kw)

    def write_attribute(self, original: Function, path: Any, *args: Any, **kw: Any) -> Any:
        path = self._overlay.for_writing(self._at(path, kw), True, kw.get("follow_symlinks", True))
        return original(path, *args, **kw)

    def change(
        self, change: Callable[[Resolved], None], original: Function, path: Any, *a: Any, **kw: Any
    ) -> None:
        path = self._at(path, kw)
        found = self._overlay.resolve(path, follow=False)
        original(path, *a, **kw) if found is None else change(found)

    def rename(self, _original: Function, src: Any, dst: Any, **kw: Any) -> None:
        self._overlay.rename(self._at(src, kw, "src_dir_fd"), self._at(dst, kw, "dst_dir_fd"))

    def link(self, original: Function, src: Any, dst: Any, **kw: Any) -> None:
        # To the copy, or a write through the new name would reach the real file.
        names = self._at(src, kw, "src_dir_fd"), self._at(dst, kw, "dst_dir_fd")
        original(*(self._overlay.for_writing(name, True) for name in names), **kw)

    def symlink(self, original: Function, src: Any, dst: Any, *args: Any, **kw: Any) -> None:
        original(src, self._overlay.for_writing(self._at(dst, kw), True, False), *args, **kw)

    def _listing(self, path: Any) -> Optional[List[Any]]:
        names = self._overlay.changed_listing(self._opened.get(path, path))
        return names and [os.fsencode(name) if isinstance(path, bytes) else name for name in names]

    def listdir(self, original: Function, path: Any = None) -> Any:
        path = "." if path is None else path
        names = self._listing(path)
        return original(self._overlay.for_reading(path)) if names is None else names

    def scandir(self, original: Function, path: Any = None) -> Any:
        path = "." if path is None else path
        names = self._listing(path)
        if names is None:
            return original(self._overlay.for_reading(path))
        return _Scan([_DirEntry(self._opened.get(path, path), name) for name in names])

    def getcwd(self, original: Function) -> str:
        return self._overlay.as_known(original())


def redirect(overlay: Overlay) -> None:
    to, partial = _Redirections(overlay), functools.partial
    replacements: Dict[str, Function] = {
        "open": to.open_descriptor,
        "mkdir": partial(to.change, overlay.make_folder),
        "rmdir": partial(to.change, overlay.remove_folder),
        **dict.fromkeys(("remove", "unlink"), partial(to.change, overlay.remove_file)),
        **dict.fromkeys(("rename", "replace"), to.rename),
        **dict.fromkeys(_ATTRIBUTE_WRITERS, to.write_attribute),
        **{name: partial(to.read, follow) for name, follow in _READERS.items()},
        **{name: getattr(to, name) for name in ("link", "symlink", "listdir", "scandir", "getcwd")},
    }
    new: Dict[Any, Any] = {io.open: _Builtin(io.open, to.open)}
    for name, replacement in replacements.items():
        if hasattr(os, name):
            new[getattr(os, name)] = _Builtin(getattr(os, name), replacement)
    for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        abilities.update([new[each] for each in abilities if each in new])
    _replace_everywhere(new)
    _redirect_imports(overlay)

    class FileIO(io.FileIO):
        def __init__(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> None:
            to.open(super().__init__, file, mode, *args, **kwargs)

    # Whatever is an instance of the real class must still be one of this.
    checks = {"__instancecheck__": lambda _, value: isinstance(value, FileIO.__mro__[1])}
    vars(io)["FileIO"] = type("FileIO", (type,), checks)("FileIO", (FileIO,), {})


def _replace_everywhere(new: Dict[Any, Any]) -> None:
    """Modules that are already loaded, such as `tokenize`, hold some under names of their own."""
    untouched = (Overlay.__module__, os.name, "_io")
    holders = [each for name, each in list(sys.modules.items()) if name not in untouched]
    for holder in filter(None, [builtins, *holders, loaded("pathlib", "_NormalAccessor")]):
        for name, value in list(getattr(holder, "__dict__", {}).items()):
            if type(value) is types.BuiltinFunctionType and value in new:
                setattr(holder, name, new[value])
    # Windows has these in C, where they do not go through `os.stat`.
    for name in ("exists", "isdir", "isfile"):
        if isinstance(getattr(os.path, name), types.BuiltinFunctionType):
            setattr(os.path, name, getattr(sys.modules["genericpath"], name))


def _redirect_imports(overlay: Overlay) -> None:
    internals: Any = sys.modules["_frozen_importlib_external"]
    redirected = {"stat": os.stat, "listdir": os.listdir, "getcwd": os.getcwd}
    internals._os = types.SimpleNamespace(**{**vars(internals._os), **redirected})
    loader: Any = importlib.machinery.SourceFileLoader
    get_data = loader.get_data
    loader.get_data = lambda self, path: get_data(self, overlay.for_reading(path))
    sys.dont_write_bytecode = True
    sys.path_importer_cache.clear()
