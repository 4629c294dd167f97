"""The long tail of findings in the training reports, as in the paper's Figure 1b."""

from collections.abc import Mapping

LEAST_COMMON_COUNT = 20


def tail_share(original: Mapping[str, int], counts: Mapping[str, int]) -> float:
    """The share of `counts` that falls on findings which were uncommon before augmentation."""
    tail = sum(n for name, n in counts.items() if original.get(name, 0) < LEAST_COMMON_COUNT)
    return tail / max(sum(counts.values()), 1)
