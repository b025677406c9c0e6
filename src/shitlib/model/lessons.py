"""Small experiments that show how the transformer works and what each of its tricks buys."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from shitlib.errors import ShitlibError
from shitlib.model import examples
from shitlib.model.network import Network
from shitlib.model.plan import SUBWORDS, Wishes, choose
from shitlib.model.shitifier import Shitifier
from shitlib.model.tokeniser import END, HEADLINE, Tokeniser
from shitlib.transformer import Adam, Dropout, Loop, Muon
from shitlib.transformer.blocks import Block

ADAM_RATE = 0.005
MAX_ROWS = 20_000  # for a trial
MAX_COUNTED = 120_000
MAX_SCORED = 3_000
MAX_TOKENS = 256


@dataclass
class Trial:
    """A network without counts or gate."""

    tokeniser: Tokeniser
    network: Network

    @torch.no_grad()
    def token_bits(self, headlines: Sequence[str]) -> list[NDArray[np.float32]]:
        """The surprise at each token, even past the length that the network was trained on."""
        found = []
        for first in range(0, len(headlines), 64):
            encoded = self.tokeniser.encode(headlines[first : first + 64])
            lines = [torch.tensor([HEADLINE, *tokens[:MAX_TOKENS], END]) for tokens in encoded]
            tokens = torch.nn.utils.rnn.pad_sequence(lines, batch_first=True)
            states = self.network(tokens[:, :-1], torch.arange(tokens.shape[1] - 1).expand(len(lines), -1))
            scores = (states @ self.network.head.T).flatten(0, 1)
            nats = F.cross_entropy(scores, tokens[:, 1:].flatten(), reduction="none").view(len(lines), -1)
            found += [
                row[: len(line) - 1].numpy() / math.log(2) for row, line in zip(nats, lines, strict=True)
            ]
        return found

    def bits(self, headlines: Sequence[str]) -> list[float]:
        return [float(bits.sum()) for bits in self.token_bits(headlines)]

    def bits_by_position(self, headlines: Sequence[str], at_least: int = 10) -> pd.Series:
        """The mean surprise at each position that `at_least` headlines reach."""
        table = pd.DataFrame(self.token_bits(headlines))
        return table.mean()[table.count() >= min(at_least, len(table))]


def trial(
    headlines: Sequence[str],
    steps: int,
    *,
    characters: bool = False,
    context: int | None = None,
    muon: bool = True,
    shift: bool = True,
) -> Trial:
    """Train a tiny network with or without each trick. Every step holds the same number of tokens."""
    headlines = headlines[:: 1 + len(headlines) // MAX_ROWS]
    tokeniser = Tokeniser.train(headlines, SUBWORDS, characters)
    rows = [examples.Row(tokens, [], examples.NO_STYLE) for tokens in tokeniser.encode(headlines)]
    wishes = Wishes(steps=steps, threads=1, context=context, layers=2, width=64, device="cpu")
    plan = choose(wishes, rows, tokeniser.size)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(plan.seed)
        network = Network(tokeniser.size, plan)
    rules = [
        Adam(rule.weight, ADAM_RATE) if isinstance(rule, Muon) and not muon else rule
        for rule in network.rules()
        if shift or rule.weight.ndim > 1
    ]

    def loss(shard: examples.Shard, generator: torch.Generator) -> Tensor:
        return network.loss(*shard.tensors(network.head.device), Dropout(plan.dropout, generator))

    Loop(rules, loss, quiet=True).run(
        examples.batches(rows, plan.context, plan.batch, 1, plan.seed), plan.ends
    )
    return Trial(tokeniser, network)


def headlines(rows: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Distinct training headlines, and held-out ones to score on: the test rows, else the validation rows."""
    train, validation, test = (
        list(dict.fromkeys(rows.loc[rows["split"] == part, "headline"]))
        for part in ("train", "validation", "test")
    )
    held_out = test or validation
    if not held_out:
        raise ShitlibError("There are no held-out rows to score the model on; set test_share above 0.")
    return train[:: 1 + len(train) // MAX_COUNTED], held_out[:: 1 + len(held_out) // MAX_SCORED]


def glimpse(model: Shitifier) -> list[str]:
    """Two headlines by the network alone, or fewer while it cannot yet finish one."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return model.network_alone().generate(2, seed=0)["headline"].tolist()


def scores(bits: dict[str, Sequence[float]], headlines: Sequence[str]) -> pd.DataFrame:
    """Bits per character of each model, with a 95% interval from resampling the headlines."""
    sizes = np.array([len(line) + 1 for line in headlines])
    draws = np.random.default_rng(0).integers(len(sizes), size=(500, len(sizes)))
    rows = {}
    for name, values in bits.items():
        resampled = np.asarray(values)[draws].sum(1) / sizes[draws].sum(1)
        rows[name] = [sum(values) / sizes.sum(), *np.quantile(resampled, [0.025, 0.975])]
    return pd.DataFrame.from_dict(rows, "index", columns=["bits_per_char", "low", "high"]).rename_axis(
        "model"
    )


@torch.no_grad()
def attention(model: Shitifier, headline: str) -> tuple[NDArray[np.float32], list[str]]:
    """Where each token looks, (layers, heads, T, T), and the tokens' spellings."""
    tokens = [HEADLINE, *model.tokeniser.encode([headline])[0]]
    maps = []

    def look(block: Block, inputs: tuple[Tensor, ...]) -> None:
        x, turns, mask = inputs[:3]
        queries, keys, _ = block.project(x, turns)
        maps.append((queries @ keys.mT / math.sqrt(keys.shape[-1]) + mask).softmax(-1)[0])

    hooks = [block.register_forward_pre_hook(look) for block in model.network.transformer.blocks]
    model.network(torch.tensor([tokens]), torch.arange(len(tokens))[None])
    for hook in hooks:
        hook.remove()
    return torch.stack(maps).numpy(), ["(start)", *model.tokeniser.pieces(headline)]
