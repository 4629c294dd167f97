"""Each database's own full-text index, behind one interface: FTS5 or a GIN over a tsvector.

The two would split and fold words differently, so they are given only ready-made ASCII terms.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import (
    Text,
    bindparam,
    column,
    delete,
    func,
    insert,
    literal_column,
    select,
    table,
)
from sqlalchemy.orm import Session

from app.storage.tables.studies import Study

_INDEX = table("search_index", column("rowid"), column("terms"))
_NOT_PLAIN = re.compile("[^a-pr-z0-9]")
_LONGEST_TERM = 60
MANY_MATCHES = {"sqlite": 20_000, "postgresql": 5_000}


@dataclass(frozen=True)
class Phrase:
    """Terms that follow one another. Each must start with a letter."""

    terms: tuple[str, ...]
    is_prefix: bool = False
    """Whether the last term may go on."""


def add(session: Session, terms_by_number: Mapping[int, Iterable[str]]) -> None:
    text = bindparam("text", type_=Text)
    value = text if _is_sqlite(session) else func.to_tsvector(literal_column("'simple'"), text)
    rows = [
        {"rowid": n, "text": " ".join(map(_ascii, terms))} for n, terms in terms_by_number.items()
    ]
    session.execute(insert(_INDEX).values(rowid=bindparam("rowid"), terms=value), rows)


def remove(session: Session, number: int) -> None:
    session.execute(delete(_INDEX).where(_INDEX.c.rowid == number))


def erase_removed(session: Session) -> None:
    """FTS5 keeps a removed study's terms, its patient's name among them, until it merges."""
    if _is_sqlite(session):
        session.connection().exec_driver_sql(
            "INSERT INTO search_index(search_index) VALUES('optimize')"
        )


class Search:
    """Conditions on the studies that have, for every need, one of its phrases.

    Both planners expect few matches of a prefix, and would look each one up. So the matches are
    counted first, up to a point, and with many the planner is steered for this transaction.
    `all` and `first_few` are true of the same studies. The second is faster for an early page.
    """

    def __init__(self, session: Session, needs: Sequence[Sequence[Phrase]]) -> None:
        on_sqlite = _is_sqlite(session)
        if on_sqlite:
            query = " AND ".join(f"({' OR '.join(map(_for_sqlite, need))})" for need in needs)
            is_match = _INDEX.c.terms.op("MATCH")(query)
        else:
            query = " & ".join(f"({' | '.join(map(_for_postgresql, need))})" for need in needs)
            is_match = _INDEX.c.terms.op("@@")(func.to_tsquery(literal_column("'simple'"), query))
        matches = select(_INDEX.c.rowid).where(is_match)
        self.all = self.first_few = Study.number.in_(matches)
        many = MANY_MATCHES[session.get_bind().dialect.name]
        if session.scalar(matches.offset(many).limit(1)) is None:
            return
        if on_sqlite:
            self.all = self.first_few = (Study.number + 0).in_(matches)  # Rules out its index.
        else:
            session.connection().exec_driver_sql("SET LOCAL enable_nestloop = off")
            own_row = matches.where(_INDEX.c.rowid == Study.number).scalar_subquery()
            self.first_few = own_row.is_not(None)


def _for_sqlite(phrase: Phrase) -> str:
    return " + ".join(map(_ascii, phrase.terms)) + "*" * phrase.is_prefix


def _for_postgresql(phrase: Phrase) -> str:
    return " <-> ".join(map(_ascii, phrase.terms)) + ":*" * phrase.is_prefix


@lru_cache(maxsize=4096)
def _ascii(term: str) -> str:
    """Spells any other character as `q` and its code, which keeps a prefix a prefix."""
    return _NOT_PLAIN.sub(lambda match: f"q{ord(match[0]):06x}", term[:_LONGEST_TERM])


def _is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"
