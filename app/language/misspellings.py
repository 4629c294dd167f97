"""Mends one slip of the keyboard in words that no other English word is so close to."""

from collections.abc import Iterator
from string import ascii_lowercase

_WORDS = (
    "atelectasis atherosclerosis atherosclerotic calcification cardiomegaly catheter congestion "
    "consolidation degenerative diaphragm effusion emphysema fracture granuloma hemidiaphragm "
    "hyperinflated hyperinflation infiltrate interstitial opacification pacemaker pleural "
    "pneumonia pneumothorax pulmonary scoliosis silhouette tortuous"
)
_NOT_SLIPS = frozenset({"fractured", "granulosa", "pleura", "pleurae", "plural", "pneumonic"})


def _slips(word: str) -> Iterator[str]:
    """One letter dropped, swapped, changed or added, after the first."""
    for at in range(1, len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in ascii_lowercase:
            yield before + letter + after[1:]
            yield before + letter + after


MENDED = {slip: word for word in _WORDS.split() for slip in _slips(word) if slip not in _NOT_SLIPS}
