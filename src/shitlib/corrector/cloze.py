"""A small network that reads a sentence from both ends and says what belongs in a gap, if anything.

It learns from clean text alone. Each token is an example of a gap that holds a word of some class, and each
space is an example of a gap that holds nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm.auto import tqdm

from shitlib.corrector.lexicon import SUFFIXES, Lexicon, Word

Array = NDArray[Any]
INPUTS = [Word._fields.index(name) for name in ("cls", "embedding", "suffix", "shape")]
WIDTH, STATE, HIDDEN = 96, 160, 160
BATCH_TOKENS, RATE, WORD_DROPOUT = 1_200, 5e-3, 0.1


class Cloze(nn.Module):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        sizes = (len(lexicon.classes), len(lexicon.embedded) + 1, SUFFIXES, 5)
        self.tables = nn.ModuleList(nn.Embedding(size, WIDTH) for size in sizes)
        for weights, spread in zip(self.tables.parameters(), (0.5, 0.05, 0.05, 0.1), strict=True):
            nn.init.normal_(weights, std=spread)
        self.reader = nn.LSTM(WIDTH, STATE, batch_first=True, bidirectional=True)
        self.left, self.right = nn.Linear(STATE, HIDDEN), nn.Linear(STATE, HIDDEN)
        self.filler, self.empty = nn.Linear(HIDDEN, len(lexicon.classes)), nn.Linear(HIDDEN, 1)

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """From (sentences, n + 2, INPUTS), edges included: the states of the n tokens and n + 1 spaces."""
        states, _ = self.reader(sum(table(words[..., at]) for at, table in enumerate(self.tables)))
        left, right = self.left(states[..., :STATE]), self.right(states[..., STATE:])
        return _meet(left[:, :-2], right[:, 2:]), _meet(left[:, :-1], right[:, 1:])

    def loss(self, words: Tensor) -> Tensor:
        classes = words[:, 1:-1, 0].flatten()
        words = words.clone()
        words[..., 1] *= torch.rand(words.shape[:2]) > WORD_DROPOUT
        tokens, spaces = self(words)
        filled = (
            functional.softplus(self.empty(tokens)).mean() + functional.softplus(-self.empty(spaces)).mean()
        )
        return functional.cross_entropy(self.filler(tokens).flatten(0, 1), classes) + filled

    @torch.inference_mode()
    def guess(self, words: Array) -> tuple[Array, Array]:
        """Log probabilities of each class, and last of nothing: in place of each token, and before it.

        Both are (sentences, n + 1, classes + 1); the last position is the sentence's closing edge.
        """
        tokens, spaces = self(torch.from_numpy(words[..., INPUTS].astype(np.int64)))
        found = []
        for states in (functional.pad(tokens, (0, 0, 0, 1)), spaces):
            empty = self.empty(states)
            classes = self.filler(states).log_softmax(-1) + functional.logsigmoid(-empty)
            found.append(torch.cat([classes, functional.logsigmoid(empty)], -1).numpy())
        return found[0], found[1]


def _meet(left: Tensor, right: Tensor) -> Tensor:
    # The product lets one side ask for what the other has: a case, a gender, a verb still to come.
    return functional.relu(left + right) + left * right


def train(lexicon: Lexicon, sentences: Sequence[Array], tokens: int, seed: int, progress: bool) -> Cloze:
    """Read about `tokens` tokens, but no sentence more than three times. A sentence is (n + 2, INPUTS)."""
    random = np.random.default_rng(seed)
    by_length = defaultdict(list)
    for sentence in sentences:
        by_length[len(sentence)].append(sentence)
    stacks = [np.stack(group) for group in by_length.values()]
    batches: list[Array] = []
    for _ in range(3):
        epoch = [
            batch
            for stack in stacks
            for batch in np.array_split(random.permutation(stack), -(-stack[..., 0].size // BATCH_TOKENS))
            if len(batch)
        ]
        batches += [epoch[at] for at in random.permutation(len(epoch))]
    batches = batches[: max(tokens // BATCH_TOKENS, 1)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Cloze(lexicon)
        optimiser = torch.optim.AdamW(network.parameters(), RATE, (0.9, 0.98), weight_decay=0.02, fused=True)
        for step, batch in enumerate(
            tqdm(batches, "Reading clean text", disable=not progress, mininterval=2)
        ):
            optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 20, 1, 2 * (1 - step / len(batches)))
            optimiser.zero_grad()
            (network.loss(torch.from_numpy(batch).long()) * batch[..., 0].size / BATCH_TOKENS).backward()
            optimiser.step()
    return network.eval()
