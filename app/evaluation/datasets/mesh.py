"""Turns the MeSH codes of Open-i's indexers into finding groups."""

from collections.abc import Sequence
from functools import cache

from app.language.graph import load_mesh_groups


def groups_of_codes(codes: Sequence[str]) -> frozenset[str]:
    return frozenset().union(*map(_groups_of_code, codes))


def coded_abnormal(codes: Sequence[str]) -> bool | None:
    coded = {code.casefold() for code in codes} - {"no indexing"}
    return coded != {"normal"} if coded else None


@cache
def _groups_of_code(code: str) -> frozenset[str]:
    """A term "A/b" matches a code with heading A and a qualifier that starts with b."""
    heading, *qualifiers = (" ".join(part.split()) for part in code.casefold().split("/"))

    def matches(term: str) -> bool:
        wanted, _, start = term.casefold().partition("/")
        return wanted == heading and (not start or any(q.startswith(start) for q in qualifiers))

    groups = load_mesh_groups()
    return frozenset(group for group in groups if any(map(matches, groups[group])))
