"""Proposals in their sentences, with everything that the clean text says for or against them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from shitlib.corrector import counts
from shitlib.corrector.cloze import Array, Cloze
from shitlib.corrector.counts import Tally, combine
from shitlib.corrector.lexicon import EDGE, Lexicon, Word, openings
from shitlib.corrector.proposals import CASE, JOIN, LEARNED, SPELLING, SWAP, Block, Proposal, Proposer

Sentences = Sequence[Sequence[str]]
CHUNK = 6_000  # tokens at a time
PAD = 2
# In nats. The network must not find an edit to a well-known word much worse than what is there.
LEAST_GAIN, LEAST_INSERTION, LEAST_COMMA = -2.5, -2.8, -7.0
_FIRST_FEATURE = Proposal._fields.index("route")


class Candidates(NamedTuple):
    """One row per candidate edit in every field."""

    sentence: Array
    start: Array
    sizes: Array  # tokens that go, and that come
    new: Array  # tuples of tokens
    learned: Array  # proposed by a counted confusion alone
    merit: Array  # in nats, by the network and the n-grams together
    edit: Array
    features: Array
    situations: Array  # hashes of the edit with more or less of its context
    windows: Array  # (words or classes, old or new, 6)

    def take(self, rows: Array) -> "Candidates":
        return Candidates(*(field[rows] for field in self))

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass
class Reader:
    """What was learned from clean text, and the means to propose edits."""

    lexicon: Lexicon
    network: Cloze
    ngrams: Tally
    proposer: Proposer

    def candidates(self, sentences: Sentences) -> Iterator[Candidates]:
        """In chunks of sentences of one length, which the network reads without padding."""
        self.proposer.prepare(entry for s in sentences for entry in zip(s, openings(s), strict=True))
        order = sorted(range(len(sentences)), key=lambda at: len(sentences[at]))
        for length, group in groupby(order, lambda at: len(sentences[at])):
            members = np.array(list(group))
            for part in (
                np.array_split(members, min(-(-len(members) * length // CHUNK), len(members)))
                if length
                else ()
            ):
                found = self._chunk([sentences[at] for at in part])
                yield found._replace(sentence=part[found.sentence])

    def _propose(self, sentences: Sentences, inserted: Array) -> tuple[Array, Array, Array, Array]:
        """The sentence, position, numbers and new tokens of each proposal."""
        blocks: list[Block] = []
        places = []
        for number, sentence in enumerate(sentences):
            for at, (token, opening) in enumerate(zip(sentence, openings(sentence), strict=True)):
                blocks.append(self.proposer.blocks[token, opening])
                places.append((number, at))
                if at + 1 < len(sentence) and (
                    block := self.proposer.of_two(token, sentence[at + 1], opening)
                ):
                    blocks.append(block)
                    places.append((number, at))
        least = np.where(self.proposer.insertable, LEAST_INSERTION, np.inf)
        least[[self.lexicon.class_ids[mark] for mark in ",."]] = LEAST_COMMA
        owners, spaces, classes = np.nonzero(inserted[:, 1:, :-1] > least)
        insertions = self.proposer.insertions
        blocks.append(Block(insertions.numbers[classes], [insertions.new[cls] for cls in classes]))
        where = np.repeat(places, [len(block.new) for block in blocks[:-1]], axis=0)
        return (
            np.concatenate([where[:, 0], owners]),
            np.concatenate([where[:, 1], spaces + 1]),
            np.concatenate([block.numbers for block in blocks]),
            np.fromiter((new for block in blocks for new in block.new), object),
        )

    def _chunk(self, sentences: Sentences) -> Candidates:
        edge, length = [self.lexicon.word(EDGE, False)], len(sentences[0])
        matrix = np.array([edge * PAD + self.lexicon.read(s) + edge * 4 for s in sentences], float)
        words = dict(zip(Word._fields, np.moveaxis(matrix, 2, 0), strict=True))
        classes = words["cls"].astype(int)
        replaced, inserted = self.network.guess(matrix[:, PAD - 1 : PAD + length + 1])
        # How well each token fits its place; nothing is known of the edges.
        fit = np.zeros(classes.shape)
        inner = np.s_[:, PAD : PAD + length]
        fit[inner] = np.take_along_axis(replaced[:, :-1], classes[inner][..., None], 2)[..., 0]

        owner, start, numbers, new = self._propose(sentences, inserted)
        own = dict(zip(Proposal._fields, numbers.T, strict=True))
        width, filler = (
            own["width"].astype(int),
            np.where(own["size"] > 0, own["first_class"], -1).astype(int),
        )
        new_fit = np.where(width > 0, replaced[owner, start, filler], inserted[owner, start, filler])
        gain = new_fit - np.where(width > 0, fit[owner, start + PAD], inserted[owner, start, -1])
        doubtful = (words["seen"][owner, start + PAD] < 2) & np.isin(own["route"], (SPELLING, LEARNED))
        # The network sees classes one at a time, so it cannot judge these.
        keep = (gain > LEAST_GAIN) | (width == 0) | np.isin(own["route"], (CASE, JOIN, SWAP)) | doubtful
        owner, start, numbers, new, width, new_fit, gain = (
            field[keep] for field in (owner, start, numbers, new, width, new_fit, gain)
        )
        own = dict(zip(Proposal._fields, numbers.T, strict=True))
        sizes = np.stack([width, own["size"].astype(int)], axis=1)
        here, after = start + PAD, start + PAD + width

        windows = np.stack(
            [
                _windows(words["key"], owner, start, sizes, own["first"], own["last"]),
                _windows(classes, owner, start, sizes, own["first_class"], own["last_class"]),
            ],
            axis=1,
        )
        ngrams = counts.compare(self.ngrams, windows[:, 0], sizes)
        merit = gain + ngrams[0]
        features = [
            *numbers.T[_FIRST_FEATURE:],
            *ngrams,
            *(gain, new_fit, merit, inserted[owner, start, -1], inserted[owner, start + width, -1]),
            *(replaced[:, :, :-1].max(axis=2)[owner, start], replaced[owner, start, -1]),
            *(fit[owner, here + shift] for shift in (-2, -1, 0, 1, 2)),
            *(words[name][owner, here] for name in ("shape", "length", "seen", "flipped", "zipf", "listed")),
            own["new_zipf"] - words["zipf"][owner, here],
            words["seen"][owner, here] - words["flipped"][owner, here],
            *(words[name][owner, at] for name in ("shape", "seen", "listed") for at in (here - 1, after)),
            *(start, length - start - width),
            *_rivals(merit, owner, here, width, classes.shape),
            *_commas(classes == self.lexicon.class_ids[","], owner, here, after),
            *(column[owner] for column in _whole({name: v[inner] for name, v in words.items()}, fit[inner])),
        ]
        situations = _situations(own, words["key"], classes, owner, here, after)
        return Candidates(
            *(owner, start, sizes, new, own["route"] == LEARNED, merit, own["edit"].astype(np.uint64)),
            *(np.stack(features, axis=1, dtype=np.float32), situations, windows),
        )


def _windows(stream: Array, owner: Array, start: Array, sizes: Array, first: Array, last: Array) -> Array:
    """Six tokens from two before the edit, as they are and as they would be."""
    steps = np.arange(6)
    shift = (steps >= PAD) * (sizes[:, :1] - sizes[:, 1:])
    old = stream[owner[:, None], start[:, None] + steps]
    new = stream[owner[:, None], np.minimum(start[:, None] + steps + shift, stream.shape[1] - 1)]
    new[:, PAD] = np.where(sizes[:, 1] > 0, first, new[:, PAD])
    new[:, PAD + 1] = np.where(sizes[:, 1] > 1, last, new[:, PAD + 1])
    return np.stack([old, new], axis=1).astype(np.uint32)


def _rivals(merit: Array, owner: Array, here: Array, width: Array, shape: tuple[int, ...]) -> list[Array]:
    """How an edit stands against the best at its place, next to it, and in the rest of its sentence."""
    best = np.full((shape[0], 2 * shape[1]), -20.0)  # spaces and tokens take turns
    slot = 2 * here + (width > 0)
    np.maximum.at(best, (owner, slot), merit)
    near = [best[owner, slot + shift] for shift in (-4, -2, -1, 1, 2, 4)]
    strong = [(best > least).sum(axis=1)[owner] - (best[owner, slot] > least) for least in (3, 8)]
    return [merit - best[owner, slot], merit - np.max(near, axis=0), *near, *strong, strong[0] / shape[1]]


def _commas(commas: Array, owner: Array, here: Array, after: Array) -> list[Array]:
    places = np.arange(commas.shape[1])
    previous = np.maximum.accumulate(np.where(commas, places, -99), axis=1)
    following = np.minimum.accumulate(np.where(commas, places, 999)[:, ::-1], axis=1)[:, ::-1]
    return [np.minimum(here - previous[owner, here - 1], 50), np.minimum(following[owner, after] - after, 50)]


def _whole(words: dict[str, Array], fit: Array) -> list[Array]:
    """How error-ridden and how bookish each sentence looks. This is what keeps clean text safe."""
    unknown = (words["listed"] == 0) & (words["seen"] == 0)
    return [
        *(
            fit.mean(axis=1),
            (fit < -6).mean(axis=1),
            words["zipf"].mean(axis=1),
            words["length"].mean(axis=1),
        ),
        *((unknown & (words["shape"] == shape)).sum(axis=1) for shape in (0, 1)),
        *((words["shape"] == shape).mean(axis=1) for shape in (1, 3, 4)),
        ((words["shape"] == 0) & (words["flipped"] > words["seen"] + 2)).sum(axis=1),
        ((words["zipf"] - words["seen"] / np.log(10)) * (words["shape"] < 2)).mean(axis=1),
        words["shape"][:, 0],
        words["shape"][:, -1],
    ]


def _situations(
    own: dict[str, Array], keys: Array, classes: Array, owner: Array, here: Array, after: Array
) -> Array:
    edit, left, right = own["edit"], classes[owner, here - 1], classes[owner, after]
    old = classes[owner, here] * (own["width"] > 0)
    general = combine(old, own["first_class"], own["width"], own["size"], own["kind"], own["case_change"] + 1)
    situations = [
        (edit,),
        (edit, keys[owner, here - 1]),
        (edit, keys[owner, after]),
        (edit, left),
        (edit, right),
        (general,),
        (general, left),
        (general, right),
        (general, left, right),
        (general, right, classes[owner, after + 1]),
        (general, left, classes[owner, here - 2]),
        (own["letters"], own["kind"]),
        (keys[owner, here], own["width"], own["kind"]),
    ]
    return np.stack([combine(number, *parts) for number, parts in enumerate(situations)], axis=1)
