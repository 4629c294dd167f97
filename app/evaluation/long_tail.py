"""The long tail of findings in the training reports, as in the paper's Figure 1b."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

LEAST_COMMON_COUNT = 20


def tail_share(original: Mapping[str, int], counts: Mapping[str, int]) -> float:
    """The share of `counts` that falls on findings which were uncommon before augmentation."""
    tail = sum(n for name, n in counts.items() if original.get(name, 0) < LEAST_COMMON_COUNT)
    return tail / max(sum(counts.values()), 1)


@dataclass(frozen=True)
class LongTail:
    original: Mapping[str, int]
    augmented: Mapping[str, int]

    @property
    def findings(self) -> list[str]:
        """Those that occur, the commonest first."""
        occurring = (name for name, count in self.original.items() if count)
        return sorted(occurring, key=lambda name: (-self.original[name], name))

    @property
    def common(self) -> int:
        return sum(count >= LEAST_COMMON_COUNT for count in self.original.values())

    @property
    def shares(self) -> tuple[float, float]:
        """The tail's, before and after."""
        return tail_share(self.original, self.original), tail_share(self.original, self.augmented)

    @cached_property
    def ticks(self) -> list[int]:
        """Powers of ten, up to the first above every count."""
        greatest = max([1, *self.original.values(), *self.augmented.values()])
        return [10**power for power in range(len(str(greatest)) + 1)]

    def height(self, count: int) -> float:
        """From 0 to 1 on a logarithmic scale, where a single report still shows."""
        return math.log1p(count) / math.log1p(self.ticks[-1])
