from app.language.concepts.scoring import GRID, compare, scores, tally
from app.language.concepts.vocabulary import concept_key


def test_one_long_concept_beats_its_parts():
    report = ["Colon cancer treatment."]
    assert scores(report, ["colon cancer treatment"]) == [3 * 2]
    assert scores(report, ["colon cancer", "treatment"]) == [2 * 2 + 1]


def test_occurrences_count_and_nothing_counts_twice():
    concepts = ["cancer", "colon cancer", "cancer treatment plan"]
    reports = ["Colon cancer. Cancer of the colon cancer.", "Colon cancer treatment plan.", "None."]
    assert scores(reports, concepts) == [4 + 1 + 4, 6, 0]


def test_a_difference_of_ten_is_a_tie():
    assert tally([11, 10, 0, 0], [0, 0, 10, 11]) == (1, 2, 1)


def test_the_grid_counts_only_valid_concepts():
    reports = ["Basal cell carcinoma. " * 2 + "Signed out today."] * 2
    valid = {concept_key("basal cell carcinoma"), concept_key("cell")}
    rows = compare(reports, [concept_key("signed")], GRID, valid)
    assert [(row.max_words, row.min_count) for row in rows] == list(GRID)
    assert [(row.wins, row.ties, row.mean_score) for row in rows[:2]] == [(2, 0, 12), (0, 2, 0)]
    assert rows[0].control_mean_score == 0
