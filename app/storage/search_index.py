"""Each database's own full-text index, behind one interface: FTS5 or a GIN over a tsvector.

The two would split and fold words differently, so they are given only ready-made ASCII terms.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import (
    ColumnElement,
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
_MANY_MATCHES = 20_000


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


def matching(session: Session, needs: Sequence[Sequence[Phrase]]) -> ColumnElement[bool]:
    """True of the studies that have, for every need, one of its phrases."""
    if _is_sqlite(session):
        query = " AND ".join(f"({' OR '.join(map(_for_sqlite, need))})" for need in needs)
        matches = select(_INDEX.c.rowid).where(_INDEX.c.terms.op("MATCH")(query))
        # SQLite would look each match up. With many, one pass over the studies is faster, and
        # adding 0 is how it is told so.
        many = session.scalar(matches.offset(_MANY_MATCHES).limit(1)) is not None
        return (Study.number + 0 if many else Study.number).in_(matches)
    query = " & ".join(f"({' | '.join(map(_for_postgresql, need))})" for need in needs)
    parsed = func.to_tsquery(literal_column("'simple'"), query)
    return Study.number.in_(select(_INDEX.c.rowid).where(_INDEX.c.terms.op("@@")(parsed)))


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
