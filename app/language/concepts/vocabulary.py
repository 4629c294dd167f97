"""Vocabularies that give a concept its code: UMLS, the NCI Thesaurus, OBO, a list or the graph."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice

from app.errors import ChestscribeError
from app.language.concepts.filters import NEGATIONS, STOP_WORDS, WORD, content_words
from app.language.graph import KnowledgeGraph
from app.language.words import stem

Key = tuple[str, ...]
Term = tuple[str, str]
"""A wording and its code."""

_MRCONSO = re.compile(r"CL?\d+\|[A-Z]{3}\|(?:[^|]*\|){16}")
_NCI = re.compile(r"C\d+(?:\t[^\t]*){4}")
_OBO_TEXT = re.compile(r'name:([^!]+)|synonym:\s*"((?:[^"\\]|\\.)*)"\s+EXACT')
_LIST_CODE = re.compile(r"[A-Za-z]{0,12}[:_-]?\d[\w.-]*")


class VocabularyError(ChestscribeError):
    """A file that holds no terms."""


def concept_key(text: str) -> Key:
    """Equal for wordings that differ only in case, punctuation, stop words or plurals."""
    return tuple(map(stem, content_words(text)))


class Vocabulary:
    def __init__(self, terms: Iterable[Term], words: Collection[str] | None = None) -> None:
        """Given a corpus's `words`, it keeps only the terms made of them: UMLS has millions."""
        stems = None if words is None else set(map(stem, words))
        self.codes: dict[Key, str] = {}
        exact: set[Key] = set()
        for text, code in terms:
            written = WORD.findall(text.lower())
            key = tuple(stem(word) for word in written if word not in STOP_WORDS)
            if not key or key in exact or not (stems is None or stems.issuperset(key)):
                continue
            if _keeps_its_meaning(text, written):
                if len(key) == len(written):
                    exact.add(key)
                    self.codes[key] = code
                self.codes.setdefault(key, code)

    def code(self, text: str) -> str | None:
        return self.codes.get(concept_key(text))


def _keeps_its_meaning(text: str, words: list[str]) -> bool:
    """Filtered, "Trisomy 21", "Hepatitis A" and "No effusion" would pass for other concepts."""
    lettered = len(words[-1]) == 1 and words[-1] in STOP_WORDS
    return NEGATIONS.isdisjoint(words) and not lettered and not any(map(str.isdigit, text))


def graph_terms(graph: KnowledgeGraph) -> Iterator[Term]:
    """A finding's code is its name."""
    for finding in graph.findings.values():
        for wording in finding.synonyms:
            yield wording, finding.name
    for finding in graph.findings.values():
        for heads, sites in finding.splits:
            for head in graph.word_sets[heads]:
                for site in graph.word_sets[sites]:
                    yield f"{head} {site}", finding.name
                    yield f"{site} {head}", finding.name


def read_terms(lines: Iterable[str], name: str) -> Iterator[Term]:
    """Streams a vocabulary file, whose format its first lines show."""
    try:
        filled = (line.rstrip("\r\n") for line in lines if line.strip())
        opening = list(islice(filled, 50))
        terms = _reader_for(opening)(chain(opening, filled))
        first = next(terms, None)
        if first is None:
            raise VocabularyError(
                f"{name} holds no terms. Give MRCONSO.RRF, the NCI Thesaurus flat file, an OBO "
                "file, or a list with one term a line."
            )
        yield first
        yield from terms
    except UnicodeDecodeError as error:
        raise VocabularyError(
            f"{name} is not UTF-8 text. Unpack it if it is an archive, or save it as UTF-8."
        ) from error


def _reader_for(opening: list[str]) -> Callable[[Iterable[str]], Iterator[Term]]:
    if any(line.startswith(("format-version:", "[Term]")) for line in opening):
        return _obo
    if any(map(_MRCONSO.match, opening)):
        return _mrconso
    return _nci_thesaurus if any(map(_NCI.match, opening)) else _term_list


def _mrconso(lines: Iterable[str]) -> Iterator[Term]:
    for line in lines:
        fields = line.split("|")
        # CUI, LAT, ..., STR, SRL, SUPPRESS
        if len(fields) > 16 and fields[1] == "ENG" and fields[16] in ("N", ""):
            yield fields[14], fields[0]


def _nci_thesaurus(lines: Iterable[str]) -> Iterator[Term]:
    for line in lines:
        # Code, IRI, parents, synonyms, definition, display name, status, ...
        fields = line.split("\t")
        status = fields[6] if len(fields) > 6 else ""
        if len(fields) > 3 and "Retired" not in status and "Obsolete" not in status:
            yield from ((synonym, fields[0]) for synonym in fields[3].split("|"))


def _obo(lines: Iterable[str]) -> Iterator[Term]:
    code, wordings, wanted = "", list[str](), False
    for line in chain(lines, ["["]):
        if line.startswith("["):
            if wanted:
                yield from ((wording, code) for wording in wordings)
            code, wordings, wanted = "", [], line.startswith("[Term]")
        elif line.startswith("id:"):
            code = line[3:].partition("!")[0].strip()
        elif line.startswith("is_obsolete: true"):
            wanted = False
        elif text := _OBO_TEXT.match(line):
            wordings.append(text[1] or text[2])


def _term_list(lines: Iterable[str]) -> Iterator[Term]:
    """A term a line, with its code before or after it if it has one."""
    for line in lines:
        cells = [cell.strip(' "') for cell in re.split(r"[\t|;,]", line)]
        if line.startswith("#"):
            continue
        if len(cells) > 1 and _LIST_CODE.fullmatch(cells[0]):
            yield " ".join(cells[1:]), cells[0]
        elif len(cells) > 1 and (_LIST_CODE.fullmatch(cells[-1]) or "\t" in line) and cells[-1]:
            yield " ".join(cells[:-1]), cells[-1]
        else:
            yield line, line.strip(' \t",;')
