"""BLEU-4 and ROUGE-L, with the tokens and settings behind the published figures."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq
from sacrebleu.metrics.bleu import BLEU

from app.evaluation.metrics import Values, Weights, ratio

_TOKEN = re.compile(r"[a-z0-9]+|\.")
_ORDER = 4
_ROUGE_BETA = 1.2  # The COCO caption scorer's, which report-generation papers use.


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def bleu4(references: Sequence[str], drafts: Sequence[str]) -> float:
    """Corpus BLEU from 0 to 1."""
    return float(Wording(references, drafts).scores(np.ones((1, len(drafts))))["bleu4"][0])


class Wording:
    """Each study's n-gram and subsequence counts. Those with no reference text are left out."""

    def __init__(self, references: Sequence[str], drafts: Sequence[str]) -> None:
        bleu = BLEU(tokenize="none", effective_order=True, max_ngram_order=_ORDER)
        self._counts = np.zeros((len(drafts), 2 * _ORDER + 2))
        self._rouge = np.zeros(len(drafts))
        for row, pair in enumerate(zip(references, drafts, strict=True)):
            reference, draft = map(tokens, pair)
            if reference:
                score = bleu.sentence_score(" ".join(draft), [" ".join(reference)])
                self._counts[row] = [*score.counts, *score.totals, len(draft), len(reference)]
                self._rouge[row] = _rouge_l(reference, draft)

    def scores(self, weights: Weights) -> dict[str, Values]:
        with_reference = weights @ np.sign(self._counts[:, -1])
        return {
            "bleu4": np.array(
                [_bleu(row) for row in (weights @ self._counts).astype(int).tolist()]
            ),
            "rouge_l": ratio(weights @ self._rouge, with_reference),
        }


def _bleu(counts: list[int]) -> float:
    *ngrams, draft_length, reference_length = counts
    if not reference_length:
        return np.nan
    score = BLEU.compute_bleu(ngrams[:_ORDER], ngrams[_ORDER:], draft_length, reference_length)
    return min(float(score.score) / 100, 1.0)


def _rouge_l(reference: list[str], draft: list[str]) -> float:
    common = LCSseq.similarity(reference, draft)
    return (1 + _ROUGE_BETA**2) * common / (len(draft) + _ROUGE_BETA**2 * len(reference))
