from app.language.concepts.sources import read_corpus
from app.language.concepts.suggestions import suggest
from app.language.graph import load_graph
from benchmarks.concept_recall import missed
from tests.shared_data import SHARED_DATA, needs_shared

REPORTS = [
    "Two views were obtained. The airways are normal. Mild pneumatosis. No effusion.",
    "Two views were obtained. The airways are normal. There is PNEUMATOSIS and a small effusion.",
    "Two views were obtained. No pneumatosis or effusion. History of lung cancer.",
    "Tenting of the diaphragm. History of lung cancer.",
] * 3


def test_unknown_findings_come_before_boilerplate(labeler):
    texts = [suggestion.text for suggestion in suggest(REPORTS, labeler)]
    assert texts[:2] == ["pneumatosis", "tenting of the diaphragm"]
    assert not any(labeler.mentions(text) for text in texts)


def test_each_has_its_count_and_different_examples(labeler):
    first = suggest(REPORTS, labeler)[0]
    assert first.count == 9
    assert [REPORTS[e.report][e.start : e.end] for e in first.examples] == [
        "Mild pneumatosis.",
        "There is PNEUMATOSIS and a small effusion.",
        "No pneumatosis or effusion.",
    ]


def test_no_reports_give_no_suggestions(labeler):
    assert suggest([], labeler) == suggest(["", "..."], labeler) == []


@needs_shared
def test_findings_taken_out_of_the_graph_are_suggested_again():
    reports = [report.text for report in read_corpus(SHARED_DATA / "iu/indiana_reports.csv")]
    removed = [
        *("cardiomegaly", "atelectasis", "granuloma", "scoliosis", "fracture", "hiatal hernia"),
        *("pneumothorax", "pleural effusion", "scarring or fibrosis", "atherosclerosis"),
        *("kyphosis", "osteopenia", "lymphadenopathy", "tortuous aorta", "low lung volumes"),
        *("emphysema", "spondylosis", "pneumonia", "sternotomy", "pleural thickening"),
    ]
    assert len(missed(reports, load_graph(), removed)) <= 4
