"""Reservations in plain words, as publishers put them in comments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from shitlib.rights.verdict import ANY_AI, TRAIN, Evidence

LAW = re.compile(r"(?i)(?<![\w./-])44 ?b(?![\w/-])|44 ?b.{0,20}urh|nutzungs-?vorbehalt|tdm-?vorbehalt")
_TOPIC = re.compile(
    r"(?i)data[- ]?mining|datenmining|\b(tdm|ai|ki|llms?)\b|2019/790|machine[- ]learning|language models?"
    r"|\bmine data|data[- ]?mine\b|artificial intelligence"
    r"|maschinelle\w* lernen|nstliche\w* intelligenz|sprachmodell"
)
# Umlauts are often damaged or spelt out, hence \S{1,2}.
_REFUSAL = re.compile(
    r"(?i)(?<!rights )\breserv|prohibit|forbid|(not|n't)( be)? (permit|allow|authori|consent|use)"
    r"|\bopt(s|ed)?[- ]out|(without|requires?|subject to)\b.{0,40}\b(permission|consent|licen[cs]e)"
    r"|\bno (ai|llm|text|data|tdm)\b|(ai|mining|tdm|training) rights reserved|rights reserved,? includ"
    r"|vorbehalt|beh\S{1,2}lt(en)? (sich|uns)|untersag|verbot|verbiet|widerspr[ei]|unzul"
    r"|nicht (gestattet|erlaubt|zul)|\bd\S{1,2}rf(en)?\b.{0,120}\bnicht|lizenzvereinbarung"
    r"|zustimmung|genehmigung|einwilligung|erlaubnis|\bkein\w* (ki|text|data|nutzung|verwendung)\b"
)
_WAIVER = re.compile(
    r"(?i)\b(not|no|kein\w*|ohne) (\w+ )?(reserv|(nutzungs)?vorbehalt|restrict|prohibit)"
    r"|nicht vor(behalten)?\b|(does|do) not apply|gilt nicht|verzichte"
)
_PREAMBLE = re.compile(r"(?i)content[- ]signal")  # it explains that signal, and reserves nothing itself
_INPUT = re.compile(r"(?i)\brag\b|retrieval[- ]augmented|grounding|\b[ak]i[- ](input|eingabe)")
_EXCEPTION = re.compile(r"(?i)except|ausgenommen|ausnahme|(is|are|remains?) (permitted|allowed)|\bbut\b")


def in_text(text: str, where: str) -> Iterator[Evidence]:
    """The first sentence that reserves training, and the first that forbids AI input."""
    found: dict[frozenset[str], str] = {}
    for sentence in re.split(r"(?<=[\w)]{4}[.!]) (?=[A-ZÄÖÜ])", " ".join(text.split())):
        input_too = _INPUT.search(sentence) and _REFUSAL.search(sentence) and not _EXCEPTION.search(sentence)
        reserves = (
            input_too or LAW.search(sentence) or (_TOPIC.search(sentence) and _REFUSAL.search(sentence))
        )
        explains = _PREAMBLE.search(sentence) and not LAW.search(sentence)
        if reserves and not explains and not _WAIVER.search(sentence):
            found.setdefault(ANY_AI if input_too else TRAIN, sentence)
    for forbids, sentence in found.items():
        yield Evidence("Notice in a comment", where, f'"{sentence}"', forbids)


def in_comments(lines: Iterable[str], where: str) -> Iterator[Evidence]:
    """Sentences span lines, so neighbouring comments are read as one paragraph."""
    comments = (line.partition("#")[2].strip("#-=* \t") for line in lines)
    for filled, paragraph in groupby(comments, bool):
        if filled:
            yield from in_text(" ".join(paragraph), where)
