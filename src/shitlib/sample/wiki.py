"""The history of an invented wiki, with corrections and with edits that only look like them."""

import bz2
import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.sample.grammar import Scene
from shitlib.sample.stories import material

NAME, LICENCE = "invented-wiki", "CC0 1.0"
PAGES, MOST_PAGES = 160, 600  # there are no more villages
SENTENCES, MISTAKES = 14, 8  # in each article
_HEAD = f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="de">
  <siteinfo>
    <sitename>Erfundenes Dorflexikon</sitename>
    <dbname>{NAME}</dbname>
    <namespaces><namespace key="0"/><namespace key="1">Diskussion</namespace></namespaces>
  </siteinfo>
"""


class _Revision(NamedTuple):
    text: str | None
    comment: str = ""


class _Article(NamedTuple):
    title: str
    revisions: list[_Revision]
    planted: list[tuple[str, str, str]]


def sentences(n: int = 5_000, seed: int = 0) -> pd.DataFrame:
    """`title` and `sentence` of `n` correct sentences."""
    words = material("wiki.toml")
    scene = Scene(n, words, {}, np.random.RandomState(seed))
    told = [text[0].upper() + text[1:] for text in scene.tell(words["sentence"])]
    return pd.DataFrame({"title": scene.tell(words["village"]), "sentence": told}, dtype="str")


def planted(pages: int = PAGES, seed: int = 0) -> pd.DataFrame:
    """`title`, `before`, `after` and `kind` of each edit; those of the kind `correction` are to be found."""
    rows = [(article.title, *edit) for article in _articles(pages, seed) for edit in article.planted]
    return pd.DataFrame(rows, columns=["title", "before", "after", "kind"], dtype="str")


def write(folder: str | Path, pages: int = PAGES, parts: int = 8, seed: int = 0) -> list[Path]:
    """Save the history as `parts` dumps. Those that are already there stay untouched."""
    articles, numbers = _articles(pages, seed), count(1)
    paths = [Path(folder) / f"{NAME}-pages-meta-history{part + 1}.xml.bz2" for part in range(parts)]
    for part, path in enumerate(paths):
        elements = (element for article in articles[part::parts] for element in _elements(article, numbers))
        content = bz2.compress("".join([_HEAD, *elements, "</mediawiki>\n"]).encode())
        if not path.exists() or path.read_bytes() != content:
            store.write_bytes(path, content)
    return paths


def machine_pairs(n: int = 300, seed: int = 0) -> pd.DataFrame:
    """Faulty posts as a language model might return them: mostly corrected, and sometimes rewritten."""
    clean, chance = sentences(3 * n, seed)["sentence"].tolist(), random.Random(seed)
    rows = []
    for first, second, other in zip(clean[::3], clean[1::3], clean[2::3], strict=True):
        rewritten = {
            "corrected": f"{first} {second}",
            "extended": f"{first} {second} {chance.choice(_listed('chatter'))}",
            "shortened": f"{first} {second.partition(',')[0].rstrip('.')}.",
            "replaced": f"{first} {other}",
        }
        kind = chance.choices(list(rewritten), [7, 1, 1, 1])[0]
        rows.append((f"{_spoil(first, chance)} {second}", rewritten[kind]))
    return pd.DataFrame(rows, columns=["before", "after"], dtype="str")


def _listed(name: str) -> list[str]:
    return re.split(r"[|\n]", material("wiki.toml")[name])


def _swap(sentence: str, name: str, chance: random.Random) -> str:
    """One word gives way to its partner in the list `name`, if there is any such word."""
    partners = [entry.split() for entry in _listed(name)]
    present = [(old, new) for old, new in partners if f" {old} " in sentence]
    old, new = chance.choice(present) if present else ("", "")
    return sentence.replace(f" {old} ", f" {new} ", 1)


def _slip(word: str, chance: random.Random) -> str:
    at = chance.randrange(2, len(word) - 2)
    return (
        word[:at]
        + chance.choice([word[at + 1] + word[at], word[at + 1], word[at] * 2 + word[at + 1]])
        + word[at + 2 :]
    )


def _replace(sentence: str, pattern: str, change: Callable[[str], str], chance: random.Random) -> str:
    if not (spots := list(re.finditer(pattern, sentence))):
        return sentence
    spot = chance.choice(spots)
    return sentence[: spot.start()] + change(spot[0]) + sentence[spot.end() :]


def _spoil(sentence: str, chance: random.Random) -> str:
    """The sentence with one mistake, which is never in a name."""
    common = rf"(?<= )(?!{material('wiki.toml')['surname']})"
    ways: list[Callable[[], str]] = [
        lambda: _replace(sentence, rf"{common}[^\W\d]{{6,}}", lambda word: _slip(word, chance), chance),
        lambda: _swap(sentence, "misspelt", chance),
        lambda: _replace(sentence, rf"{common}[A-ZÄÖÜ]\w+", str.lower, chance),
        lambda: _replace(sentence, ",", lambda _: "", chance),
    ]
    while (spoilt := chance.choices(ways, [3, 3, 2, 3])[0]()) == sentence:
        pass
    return spoilt


@lru_cache(maxsize=1)
def _articles(pages: int, seed: int) -> list[_Article]:
    if not 1 <= pages <= MOST_PAGES:
        raise ShitlibError(f"The invented wiki has from 1 to {MOST_PAGES} pages, not {pages!r}.")
    told, chance = sentences(max(pages * SENTENCES, 8_000), seed), random.Random(seed)
    titles, texts = told["title"].unique().tolist(), told["sentence"].tolist()
    return [
        _article(title, titles[at - 1], texts[at * SENTENCES : (at + 1) * SENTENCES], chance)
        for at, title in enumerate(titles[:pages])
    ]


def _article(title: str, neighbour: str, clean: list[str], chance: random.Random) -> _Article:
    """The first version has mistakes, which later editors mend one by one, amid all sorts of other edits."""
    inhabitants, surnames = chance.randrange(200, 9000), chance.sample(_listed("surname"), 2)
    body = [_spoil(sentence, chance) for sentence in clean[:MISTAKES]] + clean[MISTAKES:]
    edits = [(old, new, "correction") for old, new in zip(body[:MISTAKES], clean, strict=False)]
    facts = [
        (f"Der Ort hat {inhabitants} Einwohner.", f"Der Ort hat {inhabitants + 17} Einwohner.", "number"),
        (*(f"Die Chronik führt Frau {surname} aus der Nachbarschaft." for surname in surnames), "name"),
        (
            *(f"Der Bus nach [[{neighbour}|{label}]] fährt stündlich." for label in ("Osten", "Westen")),
            "link",
        ),
        (*(f"Die Fläche beträgt {{{{Fläche|{title}}}}} {unit}." for unit in ("Hecktar", "Hektar")), "markup"),
    ]
    edits += [(old, new, kind) for old, new, kind in chance.sample(facts, 2)]
    edits += [(old, new, "rewording") for old in clean[-2:] if (new := _swap(old, "reworded", chance)) != old]
    victim = clean[MISTAKES]
    edits.append((victim, _spoil(victim, chance), chance.choice(["reverted", "reverted", "vandalism"])))
    chance.shuffle(body)
    chance.shuffle(edits)
    text = (
        f"{{{{Infobox Dorf\n|Name = {title}\n}}}}\n'''{title}''' ist ein erfundenes [[Dorf]]. "
        f"{' '.join(fact[0] for fact in facts)}\n\n"
        f"== Geschichte ==\n{' '.join(body[:5])}<ref>Dorfchronik</ref>\n\n"
        f"{' '.join(body[5:10])}\n\n== Sonstiges ==\n* " + "\n* ".join(body[10:]) + "\n\n[[Kategorie:Dorf]]"
    )
    revisions = [_Revision(text, "Neu angelegt")]
    for old, new, kind in edits:
        changed = text.replace(old, new)
        if kind == "reverted":
            revisions += [
                _Revision(changed),
                _Revision(text, chance.choice(["", "Änderung rückgängig gemacht"])),
            ]
            continue
        if kind == "vandalism":
            changed += f"\n{chance.choice(_listed('insult'))}"
        elif chance.random() < 0.03:
            revisions.append(_Revision(None))
        text = changed
        revisions.append(
            _Revision(text, "Tippfehler" if kind == "correction" and chance.random() < 0.3 else "")
        )
    return _Article(title, revisions, edits)


def _elements(article: _Article, numbers: Iterator[int]) -> Iterator[str]:
    """The article, cut in two as long histories are, and its talk page with a correction of its own."""
    talk = [_Revision(f"Der Artikel ist {word} geworden.") for word in ("ausfürlich", "ausführlich")]
    pieces = [(0, article.revisions[:6]), (0, article.revisions[6:]), (1, talk)]
    for namespace, revisions in pieces:
        title = "Diskussion:" * namespace + article.title
        yield f"  <page>\n    <title>{title}</title>\n    <ns>{namespace}</ns>\n"
        for (text, comment), number in zip(revisions, numbers, strict=False):
            time = datetime(2015, 1, 1) + timedelta(hours=number)
            content = '<text deleted="deleted"/>' if text is None else f"<text>{escape(text)}</text>"
            yield (
                f"    <revision>\n      <id>{number}</id>\n      <timestamp>{time.isoformat()}Z</timestamp>\n"
                f"      <comment>{comment}</comment>\n      {content}\n    </revision>\n"
            )
        yield "  </page>\n"
