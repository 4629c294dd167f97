"""Each database's own full-text index, behind one interface: FTS5 or a GIN over a tsvector.

The two would split and fold words differently, so they are given only ready-made ASCII terms.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, column, delete, func, insert, literal_column, select, table
from sqlalchemy.orm import Session

_INDEX = table("search_index", column("rowid"), column("terms"))
_NOT_PLAIN = re.compile("[^a-pr-z0-9]")
_LONGEST_TERM = 60


@dataclass(frozen=True)
class Phrase:
    """Terms that follow one another. Each must start with a letter."""

    terms: tuple[str, ...]
    is_prefix: bool = False
    """Whether the last term may go on."""


def put(session: Session, number: int, terms: Iterable[str]) -> None:
    text = " ".join(map(_ascii, terms))
    value = text if _is_sqlite(session) else func.to_tsvector(literal_column("'simple'"), text)
    remove(session, number)
    session.execute(insert(_INDEX).values(rowid=number, terms=value))


def remove(session: Session, number: int) -> None:
    session.execute(delete(_INDEX).where(_INDEX.c.rowid == number))


def matching(session: Session, needs: Sequence[Sequence[Phrase]]) -> Select[int]:
    """The numbers of the studies that have, for every need, one of its phrases."""
    if _is_sqlite(session):
        query = " AND ".join(f"({' OR '.join(map(_for_sqlite, need))})" for need in needs)
        return select(_INDEX.c.rowid).where(_INDEX.c.terms.op("MATCH")(query))
    query = " & ".join(f"({' | '.join(map(_for_postgresql, need))})" for need in needs)
    parsed = func.to_tsquery(literal_column("'simple'"), query)
    return select(_INDEX.c.rowid).where(_INDEX.c.terms.op("@@")(parsed))


def _for_sqlite(phrase: Phrase) -> str:
    return " + ".join(map(_ascii, phrase.terms)) + "*" * phrase.is_prefix


def _for_postgresql(phrase: Phrase) -> str:
    return " <-> ".join(map(_ascii, phrase.terms)) + ":*" * phrase.is_prefix


def _ascii(term: str) -> str:
    """Spells any other character as `q` and its code, which keeps a prefix a prefix."""
    return _NOT_PLAIN.sub(lambda match: f"q{ord(match[0]):06x}", term[:_LONGEST_TERM])


def _is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"
