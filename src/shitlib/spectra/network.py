"""The transformer: it reads the bands, weighs the linear estimates, corrects them and sets the interval."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shitlib.spectra.linear import DOUBTS
from shitlib.spectra.tokens import BAND_FEATURES, BANDS, SUMMARY_FEATURES, Tokens
from shitlib.transformer import Adam, Dropout, Muon, Rule, Transformer, norm
from shitlib.transformer.blocks import NO_DROPOUT, Block, rotations

LAYERS, WIDTH, HEADS = 2, 32, 2
RATE, DECAY = 0.007, 0.1


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.band = nn.Parameter(torch.randn(WIDTH, BAND_FEATURES) / BAND_FEATURES**0.5)
        self.summary = nn.Parameter(torch.randn(WIDTH, SUMMARY_FEATURES) / SUMMARY_FEATURES**0.5)
        # Unlike a word, a band means something by its absolute place.
        self.place = nn.Parameter(torch.randn(BANDS + 1, WIDTH) / 2)
        self.transformer = Transformer(LAYERS, WIDTH, HEADS)
        # From zero, so an untrained network gives the linear estimate.
        self.head = nn.Parameter(torch.zeros(len(DOUBTS) + 2, WIDTH))

    def embed(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        positions = F.pad(tokens.positions, (1, 0))
        x = torch.cat([F.linear(tokens.summary, self.summary)[:, None], F.linear(tokens.bands, self.band)], 1)
        return x + F.embedding(positions, self.place), positions

    def forward(self, tokens: Tokens, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """(N, D + 2): the advice that `follow` follows."""
        x, positions = self.embed(tokens)
        measured = F.pad(tokens.positions > 0, (1, 0), value=True)
        visible = measured[:, None].expand(-1, measured.shape[1], -1)
        return F.linear(self.transformer(x, positions, visible, None, dropout)[:, 0], self.head)

    def attention(self, tokens: Tokens) -> Tensor:
        """(N, T): the share of the summary token's first look that goes to each band."""
        x, positions = self.embed(tokens)
        first = cast(Block, self.transformer.blocks[0])
        queries, keys, _ = first.project(norm(x), rotations(positions, WIDTH // HEADS))
        scores = queries[:, :, :1] @ keys[:, :, 1:].mT / (WIDTH // HEADS) ** 0.5
        return scores.softmax(-1).mean((1, 2))

    def rules(self) -> list[Rule]:
        inner = list(self.transformer.parameters())
        return [
            *(Muon(weight, RATE, DECAY) if weight.ndim == 2 else Adam(weight, RATE) for weight in inner),
            *(Adam(weight, RATE, DECAY) for weight in (self.band, self.summary, self.place)),
            Adam(self.head, RATE / 5, DECAY),
        ]


def untrained(seed: int) -> Network:
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        return Network()


def follow(tokens: Tokens, advice: Tensor) -> tuple[Tensor, Tensor]:
    """The estimate and the scale of its error. Advice is trust in each doubt, a correction and a widening."""
    trust, correction, widening = advice.split([len(DOUBTS), 1, 1], 1)
    value = ((tokens.odds + 3 * trust).softmax(1) * tokens.estimates).sum(1)
    return value + tokens.error * correction[:, 0], tokens.error * widening[:, 0].exp()


def misfit(tokens: Tokens, advice: Tensor, target: Tensor) -> Tensor:
    """The negative log-likelihood under Student's t (8 degrees of freedom), which forgives a wrong label."""
    value, scale = follow(tokens, advice)
    return (scale.log() + 4.5 * torch.log1p(((value - target) / scale) ** 2 / 8)).mean()
