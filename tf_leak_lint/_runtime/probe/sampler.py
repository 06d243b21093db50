"""Memory over time, with the line that was running. The series is bounded."""

import sys
from typing import List, Optional, Tuple

from . import memory
from .clock import Allowance, now
from .frames import Stack

# Time, heap, resident memory, modules imported, stack, address space, steps, activity, test, and
# the gaps in the heap.
_Kib = Optional[float]
Sample = Tuple[float, _Kib, _Kib, int, Stack, _Kib, int, int, int, _Kib]

_MOST_SAMPLES = 256
_SPIKE = 1.1


class Sampler:
    def __init__(self) -> None:
        self.allowance = Allowance(1 / 150)  # reading a fragmented heap is slow
        self.samples: List[Sample] = []
        self._period = 0.0

    def sample(self, stack: Stack, steps: int, activity: int, test: int) -> float:
        """Gives the memory in use."""
        with self.allowance:
            (heap, gaps), (resident, mapped) = memory.heap_and_gaps_kib(), memory.private_kib()
        time, modules = round(now(), 3), len(sys.modules)
        self.add((time, heap, resident, modules, stack, mapped, steps, activity, test, gaps))
        return (heap or 0) + (resident or 0)

    def add(self, sample: Sample) -> None:
        samples = self.samples
        # The newest is always kept, and takes the place of one that came too soon.
        if len(samples) > 1 and samples[-1][0] - samples[-2][0] < self._period:
            is_spike = _level(samples[-1]) > max(_level(samples[-2]), _level(sample)) * _SPIKE
            if not is_spike:
                samples.pop()
        samples.append(sample)
        if len(samples) > _MOST_SAMPLES:
            peak = max(samples, key=_level)
            self.samples = [each for n, each in enumerate(samples) if n % 2 == 0 or each is peak]
            self._period = (sample[0] - samples[0][0]) / len(self.samples)


def _level(sample: Sample) -> float:
    return sample[1] or sample[2] or 0
