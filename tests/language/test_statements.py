import pytest

from app.language.graph import load_graph
from app.language.labeler import Labeler
from app.language.statements import brief_statement, full_statement

GRAPH = load_graph()
LABELER = Labeler(GRAPH)


@pytest.mark.parametrize(
    ("finding", "status", "sentence"),
    [
        ("atelectasis", "present", "There is atelectasis."),
        ("mass", "present", "There is a pulmonary mass."),
        ("infiltrate", "uncertain", "There may be an infiltrate."),
        ("degenerative spine", "present", "There are degenerative changes of the spine."),
        ("enlarged pulmonary artery", "present", "There is enlargement of the pulmonary arteries."),
        ("pneumothorax", "absent", "There is no pneumothorax."),
    ],
)
def test_a_whole_sentence_has_its_article_and_number(finding, status, sentence):
    assert full_statement(GRAPH.findings[finding], status) == sentence


@pytest.mark.parametrize("status", ["present", "uncertain", "absent"])
@pytest.mark.parametrize("statement", [brief_statement, full_statement])
def test_every_statement_reads_back_as_its_finding(statement, status):
    for name, finding in GRAPH.findings.items():
        [mention] = LABELER.mentions(sentence := statement(finding, status))
        assert mention.finding in (name, *GRAPH.descendants(name)), sentence
        assert mention.status == status, sentence
