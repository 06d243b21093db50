"""A scratch folder laid over the file system: it takes every write, and is read first.

All of its state is on disk, so the program's workers see the same files as the program.
"""

import errno
import hashlib
import os
import re
import stat
import sysconfig
from io import FileIO
from os import getcwd, listdir, lstat, mkdir, readlink, rename, rmdir, unlink, utime
from typing import Any, List, NamedTuple, Optional

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_NOT_FILES = ("/dev/", "/proc/", "/sys/", "\\\\.\\")
_IN_MEMORY = "/dev/shm"  # an ordinary folder, where clusters keep data and checkpoints
_LIBRARIES = tuple({sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")})
_MOST_LINKS = 40
_CHUNK = 2**20


class Resolved(NamedTuple):
    path: str  # as the program knows it: absolute, and without links
    copy: str  # where the scratch folder has it, or would
    copy_mode: int  # 0 if it is not there
    real_mode: int  # 0 if there is no such real file, or the program has removed it
    is_diverted: bool  # the way to it leads through the scratch folder

    @property
    def mode(self) -> int:
        return self.copy_mode or self.real_mode

    @property
    def current(self) -> str:
        is_real = self.real_mode and (not self.copy_mode or stat.S_ISDIR(self.real_mode))
        return self.path if is_real else self.copy


def copy_of(folder: str, path: str) -> str:
    """Where an overlay in `folder` keeps what is written to an absolute path or a URL."""
    drive, rest = os.path.splitdrive(path)
    parts = re.split(r"[\\/]" if drive else "/", drive.replace(":", "") + rest)
    return os.path.join(folder, "files", *(part for part in parts if part not in ("", "..")))


def tombstone_of(folder: str, path: str) -> str:
    """The empty file which says that the real file or folder at `path` is removed."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()
    return os.path.join(folder, "removed", name)


class Overlay:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._files = os.path.join(folder, "files")
        self._has_changed_a_library = False
        _make_folders(os.path.join(folder, "removed"))

    def as_known(self, path: str) -> str:
        """The program's name for a path, which may be one inside the scratch folder."""
        if not (path + os.sep).startswith(self._files + os.sep):
            return path
        inner = path[len(self._files) :] or os.sep
        return f"{inner[1]}:{inner[2:] or os.sep}" if os.name == "nt" else inner

    def resolve(self, name: Any, follow: bool = True) -> Optional[Resolved]:
        """None for what is not laid over: a descriptor, a device, or the trial's own folder."""
        if not isinstance(name, (str, bytes, os.PathLike)) or not os.fspath(name):
            return None
        text = os.fsdecode(name)
        if _URL.match(text) and not text.startswith("file://"):
            copy = copy_of(self._folder, text)
            return (
                None if text.startswith("ram://") else Resolved(text, copy, _mode(copy), 0, False)
            )
        text = text[len("file://") :] if text.startswith("file://") else text
        absolute = text if os.path.isabs(text) else os.path.join(getcwd(), text)
        known = self.as_known(absolute)
        is_device = known.startswith(_NOT_FILES) and not known.startswith(_IN_MEMORY)
        if is_device or (os.name == "nt" and text.lower() == os.devnull):
            return None
        found = self._walk(known, follow, known != absolute)
        is_own = (found.path + os.sep).startswith(self._folder + os.sep)
        is_stream = stat.S_IFMT(found.mode) in (stat.S_IFCHR, stat.S_IFIFO, stat.S_IFSOCK)
        return None if is_own or is_stream else found

    def _walk(self, absolute: str, follow: bool, is_diverted: bool) -> Resolved:
        for _ in range(_MOST_LINKS):
            drive, rest = os.path.splitdrive(absolute)
            parts = [
                part for part in rest.replace("/", os.sep).split(os.sep) if part not in ("", ".")
            ]
            root = drive + os.sep
            copy = copy_of(self._folder, root)
            chain = [Resolved(root, copy, _mode(copy), stat.S_IFDIR, is_diverted)]
            for index, part in enumerate(parts, 1):
                if part == "..":
                    is_diverted = is_diverted or not chain[-1].real_mode
                    chain = chain[:-1] or chain
                    continue
                chain.append(self._child(chain[-1], part))
                if stat.S_ISLNK(chain[-1].mode) and (follow or index < len(parts)):
                    is_diverted = is_diverted or bool(chain[-1].copy_mode)
                    target = self.as_known(readlink(chain[-1].current))
                    absolute = os.path.join(chain[-2].path, target, *parts[index:])
                    break
            else:
                return chain[-1]._replace(is_diverted=is_diverted)
        raise _error(errno.ELOOP, absolute)

    def _child(self, parent: Resolved, name: str) -> Resolved:
        path, copy = os.path.join(parent.path, name), os.path.join(parent.copy, name)
        is_changed = stat.S_ISDIR(parent.copy_mode)
        is_removed = is_changed and _mode(tombstone_of(self._folder, path))
        real_mode = _mode(path) if parent.real_mode and not is_removed else 0
        return Resolved(path, copy, _mode(copy) if is_changed else 0, real_mode, False)

    def for_reading(self, name: Any, follow: bool = True) -> Any:
        """The name itself, unless the scratch folder has something to say about it."""
        if not self._has_changed_a_library and type(name) is str and name.startswith(_LIBRARIES):
            return name  # importing TensorFlow asks about tens of thousands
        found = self.resolve(name, follow)
        if found is None or (not found.is_diverted and found.current == found.path):
            return name
        if not found.mode and not found.is_diverted and not _mode(found.path):
            return name  # for the error message
        return _like(name, found.current)

    def for_writing(self, name: Any, keeps_content: bool = False, follow: bool = True) -> Any:
        found = self.resolve(name, follow)
        if found is None:
            return name
        self._prepare(found)
        if stat.S_ISDIR(found.real_mode):
            _make_folders(found.copy)
        elif keeps_content and found.real_mode and not found.copy_mode:
            _copy_file(found.path, found.copy, found.real_mode)
        return _like(name, found.copy)

    def _prepare(self, found: Resolved) -> None:
        self._has_changed_a_library |= found.path.startswith(_LIBRARIES)
        _make_folders(os.path.dirname(found.copy))

    def changed_listing(self, name: Any) -> Optional[List[str]]:
        """The names in a folder, or None if the program has changed nothing under it."""
        found = self.resolve(name)
        if found is None or not stat.S_ISDIR(found.copy_mode):
            return None
        return self._names(found)

    def _names(self, folder: Resolved) -> List[str]:
        real = listdir(folder.path) if folder.real_mode else []
        kept = [name for name in real if self._child(folder, name).real_mode]
        return list(dict.fromkeys(kept + (listdir(folder.copy) if folder.copy_mode else [])))

    def make_folder(self, found: Resolved) -> None:
        if found.mode:
            raise _error(errno.EEXIST, found.path)
        self._prepare(found)
        mkdir(found.copy)

    def remove_file(self, found: Resolved) -> None:
        if stat.S_ISDIR(found.mode):
            raise _error(errno.EISDIR, found.path)
        self.remove_tree(found)

    def remove_folder(self, found: Resolved) -> None:
        if found.mode and not stat.S_ISDIR(found.mode):
            raise _error(errno.ENOTDIR, found.path)
        if self._names(found):
            raise _error(errno.ENOTEMPTY, found.path)
        self.remove_tree(found)

    def remove_tree(self, found: Resolved) -> None:
        if not found.mode:
            raise _error(errno.ENOENT, found.path)
        self._prepare(found)
        if stat.S_ISDIR(found.copy_mode):
            for name in listdir(found.copy):
                self.remove_tree(self._child(found, name))
            rmdir(found.copy)
        elif found.copy_mode:
            unlink(found.copy)
        if found.real_mode:
            FileIO(tombstone_of(self._folder, found.path), "w").close()

    def rename(self, source: Any, target: Any) -> None:
        old, new = self.resolve(source, follow=False), self.resolve(target, follow=False)
        if not (old.mode if old else _mode(source)):
            raise _error(errno.ENOENT, source)
        if old and new and old.path == new.path:
            return
        if new and new.mode:
            is_folder = stat.S_ISDIR(old.mode if old else _mode(source))
            (self.remove_folder if is_folder else self.remove_file)(new)
        if old:
            self._copy_tree(old)
        rename(old.copy if old else source, self.for_writing(target, follow=False))
        if old and old.real_mode:
            self.remove_tree(old._replace(copy_mode=0))

    def whole_tree(self, name: Any) -> Any:
        """For code that reads a folder by itself: its copy, with all that the folder holds."""
        found = self.resolve(name)
        if found is None or not found.copy_mode:
            return self.for_reading(name)
        self._copy_tree(found)
        return _like(name, found.copy)

    def _copy_tree(self, found: Resolved) -> None:
        self.for_writing(found.path, keeps_content=True, follow=False)
        if stat.S_ISDIR(found.real_mode):
            folder = found._replace(copy_mode=stat.S_IFDIR)
            for name in self._names(folder):
                self._copy_tree(self._child(folder, name))


_symlink, _chmod = os.symlink, os.chmod


def _copy_file(source: str, target: str, mode: int) -> None:
    if stat.S_ISLNK(mode):
        _symlink(readlink(source), target)
        return
    with FileIO(source) as old, FileIO(target, "w") as new:
        for chunk in iter(lambda: old.read(_CHUNK), b""):
            new.write(chunk)
    times = lstat(source)
    utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
    _chmod(target, stat.S_IMODE(mode))


def _make_folders(path: str) -> None:
    if not _mode(path):
        _make_folders(os.path.dirname(path))
        try:
            mkdir(path)
        except FileExistsError:  # another worker was faster
            return


def _mode(path: Any) -> int:
    try:
        return lstat(path).st_mode
    except (OSError, ValueError):
        return 0


def _like(name: Any, path: str) -> Any:
    return os.fsencode(path) if isinstance(name, bytes) else path


def _error(number: int, path: Any) -> OSError:
    return OSError(number, os.strerror(number), path)
