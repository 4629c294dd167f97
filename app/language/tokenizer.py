"""The generators' words: text to token ids and back to a properly cased sentence."""

import re
from collections.abc import Iterable, Sequence

END = "<end>"
"""Always id 0. It also pads."""

_TOKEN = re.compile(r"<[^<>]+>|[a-z]+(?:-[a-z]+)*|[.,]")
_ACRONYMS = re.compile(r"\b(?:aicd|cabg|chf|copd|dish|icd|picc|svc)\b")
_SENTENCE_START = re.compile(r"(?:^|(?<=\. ))[a-z]")


def split_tokens(text: str) -> list[str]:
    """Lower-case words, full stops, commas and `<markers>`."""
    return _TOKEN.findall(text.lower())


def join_tokens(tokens: Iterable[str]) -> str:
    text = " ".join(tokens).replace(" .", ".").replace(" ,", ",")
    text = _ACRONYMS.sub(lambda match: match[0].upper(), text)
    return _SENTENCE_START.sub(lambda match: match[0].upper(), text)


class Tokenizer:
    """There is no token for an unknown word, so a draft can never show one."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        self.ids = {token: index for index, token in enumerate(vocabulary)}

    @classmethod
    def covering(cls, texts: Iterable[str]) -> "Tokenizer":
        return cls([END, *sorted({token for text in texts for token in split_tokens(text)})])

    def encode(self, text: str) -> list[int]:
        return [self.ids[token] for token in split_tokens(text)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.vocabulary[index] for index in ids if index]
