"""The knowledge graph with the terms that this site has accepted, and the history of those terms.

Every process asks the database for the number of the latest change, so an accepted term highlights
everywhere at once.
"""

from collections.abc import Callable, Sequence
from typing import Literal, cast

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.language.graph import GraphError, KnowledgeGraph, SiteTerm, load_graph
from app.language.labeler import Labeler
from app.language.lexicon import check_term
from app.language.words import key_of
from app.storage.tables.concepts import GraphChange
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.errors import ConflictError, NotFoundError
from app.workflow.services import Services

TermKind = Literal["synonym", "finding"]
DISMISSAL, UNDO = "dismissal", "undo"


class _LatestLabeler:
    def __init__(self, _services: Services) -> None:
        self.known: tuple[int, Labeler] | None = None


def current_labeler(services: Services) -> Labeler:
    """Its `graph.version` changes with each accepted or withdrawn term."""
    latest = services.part(_LatestLabeler)
    with services.database.read() as session:
        number = session.scalar(select(func.max(GraphChange.number))) or 0
        known = latest.known
        if known is None or known[0] != number:
            known = latest.known = (number, Labeler(_graph_after(_changes(session))))
    return known[1]


def history(services: Services) -> list[GraphChange]:
    """Oldest first."""
    with services.database.read() as session:
        return _changes(session)


def in_force(changes: Sequence[GraphChange]) -> list[GraphChange]:
    undone = {change.undoes for change in changes}
    return [c for c in changes if c.action != UNDO and c.number not in undone]


def accept(services: Services, actor: Actor, text: str, kind: TermKind, finding: str) -> None:
    """Add a synonym of `finding`, or a new finding under that finding or category."""
    text, finding = _tidy(text), _tidy(finding)
    check_term(text)

    def make(changes: list[GraphChange]) -> GraphChange:
        _graph_after(changes).extended([SiteTerm(text, kind, finding)])
        return GraphChange(action=kind, text=text, finding=finding)

    _add(services, actor, make)


def dismiss(services: Services, actor: Actor, text: str) -> None:
    """Keep a phrase out of the suggestions, those of later runs too."""
    if not key_of(text):
        raise GraphError("Name the phrase to dismiss.")
    _add(services, actor, lambda _: GraphChange(action=DISMISSAL, text=_tidy(text), finding=""))


def undo(services: Services, actor: Actor, number: int) -> None:
    def make(changes: list[GraphChange]) -> GraphChange:
        active = in_force(changes)
        change = next((c for c in active if c.number == number), None)
        if change is None:
            raise NotFoundError("That change has already been undone, or was never made.")
        if change.action == "finding" and (
            dependent := next((c for c in active if c.finding == change.text), None)
        ):
            raise ConflictError(f'"{dependent.text}" rests on "{change.text}". Undo it first.')
        return GraphChange(action=UNDO, text=change.text, finding=change.finding, undoes=number)

    _add(services, actor, make)


def _add(
    services: Services, actor: Actor, make: Callable[[list[GraphChange]], GraphChange]
) -> None:
    try:
        with services.database.write() as session:
            changes = _changes(session)
            change = make(changes)
            change.number, change.made_by = len(changes) + 1, actor.name
            change.version = _graph_after([*changes, change]).version
            session.add(change)
            # Not the phrase: it comes from reports, and a dismissed one may be a name.
            audit.record(session, actor, "change_graph", detail=f"{change.number}: {change.action}")
    except IntegrityError as error:
        raise ConflictError("Someone else has just changed the graph. Try again.") from error


def _changes(session: Session) -> list[GraphChange]:
    return list(session.scalars(select(GraphChange).order_by(GraphChange.number)))


def _graph_after(changes: Sequence[GraphChange]) -> KnowledgeGraph:
    terms = [
        SiteTerm(change.text, cast(TermKind, change.action), change.finding)
        for change in in_force(changes)
        if change.action != DISMISSAL
    ]
    # A newer release's graph may have taken up a site's term, and then its own meaning stands.
    return load_graph().extended(terms, skip_conflicts=True)


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())
