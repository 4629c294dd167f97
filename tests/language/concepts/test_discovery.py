import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.language.concepts.discovery import Corpus, discover
from app.language.concepts.filters import segments


def concepts(reports, max_words=4, min_count=3):
    return {c.text: c.count for c in discover(Corpus.of(reports), max_words, min_count)}


def naive(reports, max_words, min_count):
    """The same rules on lists of words, in which a removed word is None."""
    runs = [words for report in reports for words in segments(report)]
    accepted = {}
    for n in range(max_words, 0, -1):
        offsets = {}
        for run in runs:
            for at in range(len(run) - n + 1):
                if None not in run[at : at + n]:
                    offsets.setdefault(" ".join(run[at : at + n]), []).append(at)
        for text in sorted(offsets, key=lambda t: (-len(offsets[t]), sum(offsets[t]), t)):
            trial, count = [list(run) for run in runs], 0
            for run in trial:
                for at in range(len(run)):
                    if run[at : at + n] == text.split():
                        run[at : at + n] = [None] * n
                        count += 1
            if count >= min_count:
                runs, accepted[text] = trial, count
    return accepted


PIECES = st.sampled_from(["red", "red", "Cell", "cell", "wall", "the", "4.5", ",", ".", "XXXX"])
REPORTS = st.lists(st.lists(PIECES, max_size=14).map(" ".join), max_size=12)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(REPORTS, st.integers(1, 5), st.integers(1, 4))
def test_it_equals_the_naive_version_in_any_order(reports, max_words, min_count):
    expected = naive(reports, max_words, min_count)
    assert concepts(reports, max_words, min_count) == expected
    random.Random(0).shuffle(reports)
    assert concepts(reports, max_words, min_count) == expected


def test_the_papers_example():
    reports = ["Left breast cancer cell shows red spots"] * 3
    assert concepts(reports) == {"left breast cancer cell": 3, "red spots": 3}


def test_longer_concepts_take_their_words_first():
    reports = ["colon cancer treatment"] * 3 + ["colon cancer"] * 2 + ["cancer"]
    assert concepts(reports) == {"colon cancer treatment": 3, "cancer": 3}


def test_case_numbers_punctuation_and_stop_words_are_dropped():
    reports = ["Margin of the RESECTION", "margin, 4.5 resection", "margin (5th) resection"]
    assert concepts(reports) == {"margin resection": 3}


@pytest.mark.parametrize(
    "between",
    [
        ". ",
        "? ",
        "\n\n",
        " XXXX ",
        " xxxx ",
        " ___ ",
        " [**Name 12**] ",
        " [DATE] ",
        " <unk> ",
        "-XXXX-",
    ],
)
def test_no_concept_spans_a_boundary(between):
    assert concepts([f"Basal{between}cell"] * 3) == {"basal": 3, "cell": 3}


def test_no_concept_spans_a_report_or_a_removed_concept():
    assert concepts(["basal", "cell"] * 3) == {"basal": 3, "cell": 3}
    reports = ["red blood cell count high"] * 3 + ["blood cell count"]
    assert concepts(reports, 3) == {"blood cell count": 4, "red": 3, "high": 3}


def test_a_phrase_does_not_overlap_itself():
    assert concepts(["cell " * 4], 2) == {"cell": 4}
    assert concepts([]) == concepts(["12. The."]) == {}
