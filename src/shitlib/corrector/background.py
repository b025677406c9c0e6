"""All that is learned from clean text alone: the lexicon, the n-grams and the network."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from shitlib.corrections import edits
from shitlib.corrections.confusions import LONGEST
from shitlib.corrections.edits import Tokens
from shitlib.corrector import cloze
from shitlib.corrector.candidates import PAD, Reader
from shitlib.corrector.counts import Tally, grams
from shitlib.corrector.lexicon import EDGE, Lexicon, openings
from shitlib.corrector.memory import Pairs
from shitlib.corrector.proposals import Proposer, editable

CORRECTIONS = 10  # per wrong word and source


def read(clean: Iterable[str], real: Iterable[Pairs], tokens: int, seed: int, progress: bool) -> Reader:
    """The `real` pairs only supply edits to propose."""
    sentences = [list(map(sys.intern, edits.tokens(sentence))) for sentence in clean]
    sentences = [sentence for sentence in sentences if sentence]
    lexicon = Lexicon.count(sentences)
    numbers = {(EDGE, False): 0}
    stream = []
    for sentence in sentences:
        stream += [0] * PAD
        stream += [
            numbers.setdefault(e, len(numbers)) for e in zip(sentence, openings(sentence), strict=True)
        ]
    flat = np.array(stream + [0] * PAD)
    words = np.array([lexicon.word(*entry) for entry in numbers])

    *short, long = grams(words[:, 0].astype(np.uint32)[flat])
    # Trigrams seen once are most of the table and say little.
    tallies = Tally.of(short), Tally.of([long])
    again = tallies[1].counts[:, 0] > 1
    keys, first = np.unique(np.concatenate([tallies[0].keys, tallies[1].keys[again]]), return_index=True)
    ngrams = Tally(keys, np.concatenate([tallies[0].counts, tallies[1].counts[again]])[first])

    inputs = words[:, cloze.INPUTS].astype(np.int32)[flat]
    ends = np.cumsum([len(sentence) + PAD for sentence in sentences])
    framed = [inputs[end - len(s) - 1 : end + 1] for s, end in zip(sentences, ends, strict=True)]
    network = cloze.train(lexicon, framed, tokens, seed, progress)
    return Reader(lexicon, network, ngrams, Proposer(lexicon, learned(real)))


def learned(sources: Iterable[Pairs]) -> dict[Tokens, list[Tokens]]:
    """What each wrong word or two most often became."""
    found: defaultdict[Tokens, list[Tokens]] = defaultdict(list)
    for pairs in sources:
        taken: Counter[Tokens] = Counter()
        for (old, new), _ in Counter(c[1:] for changes in pairs.changes for c in changes).most_common():
            if 0 < len(old) <= LONGEST and len(new) <= LONGEST and editable(old + new):
                taken[old] += 1
                if taken[old] <= CORRECTIONS and new not in found[old]:
                    found[old].append(new)
    return dict(found)
