import pytest

from app.language.graph import GraphError, load_graph
from app.storage.tables.concepts import GraphChange
from app.workflow import site_graph
from app.workflow.actors import COMMAND_LINE as ADMIN
from app.workflow.errors import ConflictError, NotFoundError
from app.workflow.services import Services
from app.workflow.site_graph import accept, current_labeler, undo


def test_terms_are_versioned_reversible_and_seen_by_other_processes(services):
    with Services(services.settings) as other:
        assert current_labeler(other) is current_labeler(other)
        accept(services, ADMIN, " White  Out ", "finding", "Opacity")
        accept(services, ADMIN, "whiteout", "synonym", "white out")
        assert current_labeler(other).findings("Left whiteout.") == {"white out"}
        with pytest.raises(ConflictError, match="Undo it first"):
            undo(services, ADMIN, 1)
        undo(services, ADMIN, 2)
        undo(services, ADMIN, 1)
        with pytest.raises(NotFoundError):
            undo(services, ADMIN, 1)
        assert current_labeler(other).findings("White-out.") == set()
    first, second, third, fourth = (change.version for change in site_graph.history(services))
    assert first == third != second
    assert fourth == load_graph().version != first


def test_terms_that_would_break_the_labeler_are_refused(services):
    for text in [
        "",
        "no",
        "no whiteout",
        "whiteout is unchanged",
        "a. b",
        "<b>",
        "12",
        "effusions",
    ]:
        with pytest.raises(GraphError):
            accept(services, ADMIN, text, "synonym", "opacity")
    assert site_graph.history(services) == []


def test_a_term_that_a_newer_graph_has_taken_up_gives_way(services):
    change = {"action": "synonym", "text": "bleb", "finding": "mass", "version": "", "made_by": ""}
    with services.database.write() as session:
        session.add(GraphChange(number=1, **change))
    assert current_labeler(services).findings("A bleb.") == {"bullae"}
