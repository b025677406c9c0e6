"""Many answers at once, token by token. Scoring and sampling take the same path, so they cannot differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from shitlib.model.counts import ORDERS
from shitlib.model.examples import Prompt
from shitlib.model.mixer import Advice, Lesson, Mixer
from shitlib.model.network import Network
from shitlib.model.tokeniser import END
from shitlib.transformer import Cache

MAX_BATCH = 512
MAX_CACHED = 40_000  # positions in one batch


def padded(rows: Sequence[Sequence[int]], length: int, filler: int, left: bool = False) -> Tensor:
    gaps = ([filler] * (length - len(row)) for row in rows)
    lines = [[*gap, *row] if left else [*row, *gap] for gap, row in zip(gaps, rows, strict=True)]
    return torch.from_numpy(np.array(lines, np.int64).reshape(len(rows), length))


@dataclass
class Sampler:
    generator: torch.Generator
    limit: int  # tokens in an answer
    banned: Tensor  # (V,): never drawn
    word_ends: Tensor  # (V,): may follow a given word
    temperature: float = 1.0
    top_p: float = 1.0

    def draw(self, chances: Tensor, after_word: Tensor) -> Tensor:
        weights = chances * ~self.banned
        if after_word.any():
            weights[after_word] *= self.word_ends
        if self.temperature < 0.01:
            return weights.argmax(1)
        if self.temperature != 1:
            # Taken relative to the likeliest token, so that low temperatures cannot round all to zero.
            weights = weights.div_(weights.amax(1, keepdim=True)).log_().div_(self.temperature).exp_()
        running = weights.cumsum(1)
        tokens = torch.zeros(len(weights), dtype=torch.long)
        open_rows = torch.arange(len(weights))
        # Top-p without sorting: draw again, among the likelier tokens, while the draw lies outside the top.
        allowed = running[:, -1] * self.top_p
        while len(open_rows):
            at = torch.rand(len(open_rows), 1, generator=self.generator).clamp_(min=1e-9) * running[:, -1:]
            drawn = torch.searchsorted(running, at)
            tokens[open_rows] = drawn[:, 0]
            if self.top_p == 1:
                break
            weights = weights * (weights > weights.gather(1, drawn))
            outside = weights.sum(1) >= allowed
            open_rows, weights, allowed = open_rows[outside], weights[outside], allowed[outside]
            running = weights.cumsum(1)
        return tokens


@dataclass
class Answer:
    tokens: list[int]
    bits: list[float]  # per token
    watched: Tensor = field(repr=False)  # (tokens, watched): the chance each had at each position


@dataclass
class Decoder:
    network: Network
    mixer: Mixer

    @torch.no_grad()
    def answer(
        self,
        prompts: Sequence[Prompt],
        given: Sequence[Sequence[int]],
        sampler: Sampler | None = None,
        watch: Sequence[int] = (),
    ) -> list[Answer]:
        """Follow the `given` tokens; with a sampler, write on from there until END."""
        answers: dict[int, Answer] = {}
        for chosen, batch in self._batches(prompts, given, sampler.limit if sampler else 0):
            tokens = torch.full_like(batch.given, -1)
            chances, watched = torch.ones(tokens.shape), torch.zeros(*tokens.shape, len(watch))
            while batch.running:
                mixed = self.mixer.distribution(batch.advise())
                chosen_tokens = batch.due
                if sampler and (chosen_tokens < 0).any():
                    drawn = sampler.draw(mixed, batch.just_freed)
                    chosen_tokens = torch.where(chosen_tokens < 0, drawn, chosen_tokens)
                at = batch.rows[batch.alive], batch.depth
                tokens[at] = chosen_tokens
                chances[at] = mixed.gather(1, chosen_tokens[:, None])[:, 0]
                watched[at] = mixed[:, list(watch)]
                batch.advance(chosen_tokens, writing=sampler is not None)
            lengths, bits = (tokens >= 0).sum(1).tolist(), chances.clamp(min=1e-38).log2().neg().numpy()
            for row, (position, length, line) in enumerate(zip(chosen, lengths, tokens.numpy(), strict=True)):
                answers[position] = Answer(line[:length].tolist(), bits[row, :length].tolist(), watched[row])
        return [answers[position] for position in range(len(prompts))]

    @torch.no_grad()
    def lessons(self, prompts: Sequence[Prompt], given: Sequence[Sequence[int]]) -> list[Lesson]:
        lessons = []
        for _, batch in self._batches(prompts, given, 0):
            while batch.running:
                lessons.append(self.mixer.lesson(batch.advise(), batch.due))
                batch.advance(batch.due, writing=False)
        return lessons

    def _batches(
        self, prompts: Sequence[Prompt], given: Sequence[Sequence[int]], limit: int
    ) -> Iterator[tuple[list[int], "_Batch"]]:
        # Examples of like shape go together, so that little is padding.
        waiting = sorted(range(len(prompts)), key=lambda i: (len(prompts[i].tokens) // 16, len(given[i])))
        while waiting:
            chosen: list[int] = []
            asked, answered = 0, limit
            while waiting and len(chosen) < MAX_BATCH and len(chosen) * (asked + answered) < MAX_CACHED:
                chosen.append(waiting.pop())
                asked, answered = (
                    max(asked, len(prompts[chosen[-1]].tokens)),
                    max(answered, len(given[chosen[-1]])),
                )
            lines = padded([given[i] for i in chosen], answered, -1)
            yield chosen, _Batch(self, [prompts[i] for i in chosen], lines)


class _Batch:
    """Answers in the making. `rows` are those still in the cache, `alive` those of them that go on."""

    def __init__(self, decoder: Decoder, prompts: Sequence[Prompt], given: Tensor) -> None:
        self.network, self.mixer, self.given = decoder.network, decoder.mixer, given
        distinct = {tokens: row for row, tokens in enumerate(dict.fromkeys(p.tokens for p in prompts))}
        copies = torch.tensor([distinct[prompt.tokens] for prompt in prompts])
        longest = max(map(len, distinct))
        source = padded(list(distinct), longest, END, left=True)
        gaps = longest - torch.tensor([len(tokens) for tokens in distinct])
        self.caches = [Cache(longest + given.shape[1]) for _ in self.network.transformer.blocks]
        # A prompt is read once, however many answers it gets.
        states = self.network(source, (torch.arange(longest) - gaps[:, None]).clamp(min=0), self.caches)
        for cache in self.caches:
            cache.select(copies)
        self.states, self.source, self.gaps = states[copies, -1], source[copies], gaps[copies]
        self.styles = torch.tensor([prompt.style for prompt in prompts])
        self.recent = torch.nn.functional.pad(self.source[:, -1:], (0, max(ORDERS) - 1))
        self.rows = self.alive = torch.arange(len(prompts))
        self.depth = 0

    @property
    def running(self) -> bool:
        return len(self.alive) > 0

    @property
    def due(self) -> Tensor:
        """The given token of each living answer, or -1."""
        return self.given[self.rows[self.alive], self.depth]

    @property
    def just_freed(self) -> Tensor:
        """Which answers draw their first token now. It must not begin in the middle of a word."""
        was_given = self.given[self.rows[self.alive], self.depth - 1] >= 0 if self.depth else True
        return (self.due < 0) & was_given

    def advise(self) -> Advice:
        scores, alive = self.states[self.alive] @ self.network.head.T, self.alive
        return self.mixer.advise(
            scores, self.recent[alive], self.source[alive], self.styles[alive], self.depth
        )

    def advance(self, tokens: Tensor, writing: bool) -> None:
        self.recent = self.recent.roll(1, 1)
        self.recent[self.alive, 0] = tokens
        self.depth += 1
        if self.depth == self.given.shape[1]:
            self.alive = self.alive[:0]
        else:
            self.alive = self.alive[tokens != END if writing else self.due >= 0]
        if not self.running:
            return
        # Dropping finished answers copies the cache, so it waits until enough have finished.
        if len(self.alive) < 0.75 * len(self.rows):
            for cache in self.caches:
                cache.select(self.alive)
            kept = (x[self.alive] for x in (self.rows, self.recent, self.source, self.gaps, self.styles))
            self.rows, self.recent, self.source, self.gaps, self.styles = kept
            self.alive = torch.arange(len(self.rows))
        place = self.caches[0].length
        visible = torch.arange(place + 1) >= self.gaps[:, None, None]
        x = self.network.embedding[self.recent[:, :1]]
        self.states = self.network.transformer(x, place - self.gaps[:, None], visible, self.caches)[:, 0]
