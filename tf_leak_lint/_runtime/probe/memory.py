"""Heap in use and resident memory of this process, in KiB; None where the system does not tell."""

import ctypes
import os
import sys
from typing import Any, Callable, Optional, Tuple

_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
_TRIAL_KIB = 1024


def _heap_reader() -> Optional[Callable[[], Tuple[float, float]]]:
    try:
        # PyDLL keeps the GIL, so that no Python code allocates between the trial's readings.
        libc = ctypes.PyDLL(None)
    except (OSError, TypeError):
        return None
    for name, width in (("mallinfo2", ctypes.c_size_t), ("mallinfo", ctypes.c_uint)):
        if hasattr(libc, name):
            mallinfo: Any = getattr(libc, name)
            fields = [(field, width) for field in _FIELDS.split()]
            mallinfo.restype = type("Mallinfo", (ctypes.Structure,), {"_fields_": fields})
            break
    else:
        return None

    def read() -> Tuple[float, float]:
        info = mallinfo()
        return (info.uordblks + info.hblkhd) / 1024, info.fordblks / 1024

    # Under a preloaded allocator the C library answers, but about a heap that nobody uses.
    before = read()[0]
    trial = bytearray(_TRIAL_KIB * 1024)
    sees_allocations = read()[0] - before > _TRIAL_KIB / 2
    del trial
    return read if sees_allocations else None


_read_heap = _heap_reader()


def heap_kib() -> Optional[float]:
    return heap_and_gaps_kib()[0]


def heap_and_gaps_kib() -> Tuple[Optional[float], Optional[float]]:
    """The heap in use, and the freed blocks between, which the allocator has not given back."""
    return _read_heap() if _read_heap else (None, None)


class _WindowsCounters(ctypes.Structure):
    """PROCESS_MEMORY_COUNTERS."""

    _fields_ = (
        ("size", ctypes.c_uint32),
        ("faults", ctypes.c_uint32),
        ("peak_working_set", ctypes.c_size_t),
        ("working_set", ctypes.c_size_t),
        ("pools", ctypes.c_size_t * 4),
        ("committed", ctypes.c_size_t),
        ("peak_committed", ctypes.c_size_t),
    )


_kernel32 = vars(ctypes)["WinDLL"]("kernel32") if os.name == "nt" else None


def private_kib() -> Tuple[Optional[float], Optional[float]]:
    """Resident memory without that of mapped files, and the address space that is reserved."""
    if _kernel32 is not None:
        counters, this_process = _WindowsCounters(), ctypes.c_void_p(-1)
        if not _kernel32.K32GetProcessMemoryInfo(
            this_process, ctypes.byref(counters), ctypes.sizeof(counters)
        ):
            return None, None
        return counters.working_set / 1024, counters.committed / 1024
    try:
        with open("/proc/self/statm", "rb", buffering=0) as statm:
            _, resident, shared, _, _, data, _ = map(int, statm.read(256).split())
    except OSError:
        return resident_kib(), None
    page_kib = os.sysconf("SC_PAGE_SIZE") / 1024
    return (resident - shared) * page_kib, data * page_kib or None


def resident_kib() -> Optional[float]:
    if _kernel32 is not None:
        return private_kib()[0]
    try:
        with open("/proc/self/statm", "rb", buffering=0) as statm:
            return int(statm.read(128).split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1024
    except OSError:
        pass
    try:
        import resource
    except ImportError:
        return None
    # The peak follows the present figure for as long as memory grows.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1024 if sys.platform == "darwin" else float(peak)
