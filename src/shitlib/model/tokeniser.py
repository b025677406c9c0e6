"""Text to numbers and back: byte-level subwords, so that any text can be written."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from unittest.mock import patch

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

# The marks lie outside the learned vocabulary, so no text can spell one. Categories follow the subwords.
END, HEADLINE, TEASER, ABOUT = range(4)
MARKS = 4
BYTES = 256
MAX_TOKENS = 12_000
LEARNED_CHARACTERS = 1_500_000

_SUBWORDS = r" ?\p{L}{1,40}| ?\d{1,2}| ?[^\s\p{L}\d]{1,8}|\s"
_CHARACTERS = r"[\s\S]"


class Tokeniser:
    def __init__(self, stored: str) -> None:
        self.stored = stored
        self._pairs = Tokenizer.from_str(stored)
        self.size = MARKS + self._pairs.get_vocab_size()

    @classmethod
    def train(cls, texts: Sequence[str], size: int, characters: bool = False) -> "Tokeniser":
        """Merge the commonest pair of neighbours until there are `size` tokens, or no pair recurs."""
        pairs = Tokenizer(models.BPE())
        pairs.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(_CHARACTERS if characters else _SUBWORDS), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        pairs.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size - MARKS,
            min_frequency=4,
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        stride = 1 + sum(map(len, texts)) // LEARNED_CHARACTERS
        with patch.dict(os.environ, TOKENIZERS_PARALLELISM="false"):
            pairs.train_from_iterator((f" {text}" for text in texts[::stride]), trainer)
        return cls(pairs.to_str())

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Every word carries the space before it, the first too, so it reads the same wherever it stands."""
        sentences = [text.split(" ") if text else [] for text in texts]
        # Words repeat, so each is looked up once.
        known = {
            word: [MARKS + token for token in self._pairs.encode(f" {word}").ids]
            for word in set(chain.from_iterable(sentences))
        }
        return [[token for word in words for token in known[word]] for words in sentences]

    def decode(self, tokens: Sequence[int]) -> str:
        return self._pairs.decode([token - MARKS for token in tokens if token >= MARKS]).removeprefix(" ")

    @cached_property
    def halves(self) -> dict[int, tuple[int, int]]:
        """The two tokens that each subword was merged from."""
        learned = json.loads(self.stored)["model"]
        number = {piece: MARKS + token for piece, token in learned["vocab"].items()}
        return {number[left + right]: (number[left], number[right]) for left, right in learned["merges"]}

    def pieces(self, text: str) -> list[str]:
        return [self.spellings[token] for token in self.encode([text])[0]]

    @cached_property
    def spellings(self) -> list[str]:
        """Each token on its own. A part of a character reads as U+FFFD, and a mark as nothing."""
        return [""] * MARKS + [self._pairs.decode([token]) for token in range(self.size - MARKS)]
