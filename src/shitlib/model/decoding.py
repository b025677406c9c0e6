"""Many answers at once, token by token. Scoring and sampling take the same path, so they cannot differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from shitlib import text
from shitlib.model.counts import ORDERS
from shitlib.model.examples import Prompt
from shitlib.model.mixer import Advice, Lesson, Mixer, Numbers
from shitlib.model.network import Network
from shitlib.model.sampling import Sampler
from shitlib.model.tokeniser import END
from shitlib.model.tree import ROOT, Tree
from shitlib.transformer.hardware import has_bfloat16, precision, workers

T = TypeVar("T")

OPEN = -1  # a token that is neither given nor drawn
CHUNK = 256  # branches that one thread reads at a time
TREE_BYTES = 2**29  # what a batch is expected to need


class Answer(NamedTuple):
    tokens: list[int]
    bits: NDArray[np.float32]  # per token
    watched: NDArray[np.float32]  # (tokens, watched): the chance each had at each position


@dataclass
class Decoder:
    network: Network
    mixer: Mixer
    threads: int
    # Kept from batch to batch: memory costs little until it is first touched, and much then.
    trees: dict[bool, Tree] = field(default_factory=dict)
    rough: bool = False  # bulk work may be rounded as training was; scores that are reported keep 32 bits

    def answer(
        self,
        prompts: Sequence[Prompt],
        given: Sequence[Sequence[int]],
        sampler: Sampler | None = None,
        watch: Sequence[int] = (),
    ) -> list[Answer]:
        """Follow the `given` tokens; with a sampler, write on from there until END."""
        batches = self._batches(prompts, given, sampler)
        return [answer for batch in batches for answer in self._answer(batch, sampler, list(watch))]

    def _answer(self, batch: "_Batch", sampler: Sampler | None, watch: list[int]) -> list[Answer]:
        tokens = batch.tokens
        chances = np.ones(tokens.shape, np.float32)
        watched = np.zeros((*tokens.shape, len(watch)), np.float32)
        # Thrown in advance, so that the order in which threads finish cannot matter.
        dice = sampler.random.random(tokens.shape) if sampler else np.empty(0)

        def respond(turn: _Turn) -> None:
            mixed = self.mixer.distribution(turn.advice)
            if sampler and (free := tokens[turn.answers, turn.depth] == OPEN).any():
                at = turn.answers[free], turn.depth
                tokens[at] = sampler.draw(mixed, turn.after_word, turn.branches[free], dice[at])
            at = turn.answers, turn.depth
            chances[at] = mixed.numpy()[turn.branches, tokens[at]]
            watched[at] = mixed.numpy()[:, watch][turn.branches]

        batch.run(respond, writing=sampler is not None)
        lengths, bits = (tokens != OPEN).sum(1).tolist(), -np.log2(chances.clip(1e-38))
        return [Answer(tokens[i, :n].tolist(), bits[i, :n], watched[i, :n]) for i, n in enumerate(lengths)]

    def lessons(self, prompts: Sequence[Prompt], given: Sequence[Sequence[int]]) -> list[Lesson]:
        return [lesson for batch in self._batches(prompts, given) for lesson in self._lessons(batch)]

    def _lessons(self, batch: "_Batch") -> list[Lesson]:
        def respond(turn: _Turn) -> Lesson:
            return self.mixer.lesson(turn.advice, turn.branches, batch.tokens[turn.answers, turn.depth])

        return batch.run(respond, writing=False)

    def _batches(
        self, prompts: Sequence[Prompt], given: Sequence[Sequence[int]], sampler: Sampler | None = None
    ) -> Iterator["_Batch"]:
        plan, limit = self.network.plan, sampler.limit if sampler else 0
        bfloat16 = self.rough and len(prompts) >= 4 * CHUNK and plan.bfloat16 and has_bfloat16("cpu")
        room = TREE_BYTES // Tree.node_bytes(plan.layers, plan.width, bfloat16)
        if bfloat16 not in self.trees:
            self.trees[bfloat16] = Tree(plan.layers, plan.width, room + room // 4, bfloat16)
        tree, first, known = self.trees[bfloat16], 0, 0
        for last, prompt in enumerate(prompts, 1):
            known += len(given[last - 1])
            known += len(prompt.tokens) if last == first + 1 or prompt != prompts[last - 2] else 0
            count = last - first
            expected = known + count * ((sampler.nodes or limit) if sampler else 0)
            if expected >= room or last == len(prompts):
                tree.clear()
                yield _Batch(self, prompts[first:last], given[first:last], limit, tree)
                # Drawn answers share their beginnings, and most end long before the limit.
                if sampler and count >= CHUNK:
                    sampler.nodes = max(len(tree.parents) - known, count) / count
                first, known = last, 0


class _Turn(NamedTuple):
    """Advice for some branches, and the answers that wait on them."""

    depth: int
    advice: Advice
    after_word: torch.Tensor  # per branch: its first token is drawn now, and must not begin inside a word
    answers: Numbers
    branches: Numbers  # per answer, ascending: its row of the advice


def _table(rows: Sequence[Sequence[int]], width: int, filler: int, right: bool = False) -> Numbers:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    table, place = np.full((len(rows), max(width, int(lengths.max()))), filler), lengths[:, None]
    used = np.arange(table.shape[1]) < place
    table[used[:, ::-1] if right else used] = np.fromiter(chain.from_iterable(rows), np.int64)
    return table


class _Batch:
    """Answers in the making. Those that agree so far sit on one branch of the tree."""

    def __init__(
        self,
        decoder: Decoder,
        prompts: Sequence[Prompt],
        given: Sequence[Sequence[int]],
        limit: int,
        tree: Tree,
    ) -> None:
        self.network, self.mixer, self.threads = decoder.network, decoder.mixer, decoder.threads
        self.tokens = _table(given, limit, OPEN)
        self.given = (self.tokens != OPEN).sum(1)
        distinct = {prompt: number for number, prompt in enumerate(dict.fromkeys(prompts))}
        self.prompts = np.array([distinct[prompt] for prompt in prompts])
        self.source = _table([prompt.tokens for prompt in distinct], 0, END, right=True)
        self.lengths = np.array([len(prompt.tokens) for prompt in distinct])
        self.styles = np.array([prompt.style for prompt in distinct])
        self.tree = tree

    @torch.no_grad()
    def read(self, nodes: Numbers, tokens: Numbers, positions: Numbers, scored: bool = False) -> torch.Tensor:
        x = self.network.embedding[torch.from_numpy(tokens)][:, None]
        places = torch.from_numpy(positions)[:, None]
        with precision("cpu", self.tree.bfloat16 and scored):
            states = self.network.transformer(x, places, None, self.tree.caches(nodes))[:, 0]
            return self.network.scores(states).float() if scored else states

    def _read_prompts(self) -> Numbers:
        """Read each prompt up to its last token, and return the nodes that those will follow."""
        sizes = self.lengths - 1
        positions = text.ranges(np.zeros_like(sizes), sizes)
        tokens = self.source[np.repeat(np.arange(len(sizes)), sizes), positions - np.repeat(sizes, sizes) - 1]
        nodes = self.tree.grow(np.where(positions > 0, np.arange(len(positions)) - 1, ROOT))
        for first in range(0, len(nodes), CHUNK):
            chunk = slice(first, first + CHUNK)
            self.read(nodes[chunk], tokens[chunk], positions[chunk])
        return np.where(sizes > 0, sizes.cumsum() - 1, ROOT)

    def run(self, respond: Callable[[_Turn], T], writing: bool) -> list[T]:
        """Ask `respond` about every token. When writing, it fills in those that are open."""
        results: list[T] = []
        with workers(self.threads) as pool:
            answers = np.arange(len(self.tokens)) if writing else np.flatnonzero(self.given)
            parents = self._read_prompts()[self.prompts[answers]]
            for depth in range(self.tokens.shape[1]):
                if not len(answers):
                    break
                step = _Step(self, depth, answers, parents, respond)
                chunks = range(0, len(step.nodes), CHUNK)
                results += (pool.map if len(chunks) > 1 else map)(step.serve, chunks)
                goes_on = (
                    self.tokens[step.answers, depth] != END
                    if writing
                    else self.given[step.answers] > depth + 1
                )
                answers, parents = step.answers[goes_on], step.nodes[step.branches[goes_on]]
        return results


class _Step(Generic[T]):
    """One depth of a batch: a new node for each distinct token under each branch."""

    def __init__(
        self, batch: _Batch, depth: int, answers: Numbers, parents: Numbers, respond: Callable[[_Turn], T]
    ) -> None:
        self.batch, self.depth, self.respond = batch, depth, respond
        latest = batch.tokens[answers, depth - 1] if depth else batch.prompts[answers]
        keys = parents << 32 | latest << 1 | (batch.given[answers] == depth)
        order = keys.argsort(kind="stable")
        self.answers = answers[order]
        _, firsts, self.branches = np.unique(keys[order], return_index=True, return_inverse=True)
        if batch.tree.bfloat16:
            # 16-bit products are prepared anew for each size, so few sizes may occur.
            firsts = np.pad(firsts, (0, -len(firsts) % 32), "edge")
        self.nodes, self.leaders = batch.tree.grow(parents[order[firsts]]), self.answers[firsts]

    @torch.no_grad()
    def serve(self, first: int) -> T:
        batch, depth, leaders = self.batch, self.depth, self.leaders[first : first + CHUNK]
        prompts = batch.prompts[leaders]
        source = batch.source[prompts, -batch.lengths[prompts].max() :]
        written = np.hstack([source[:, -1:], batch.tokens[leaders, :depth]])[:, : -max(ORDERS) - 1 : -1]
        recent = np.zeros((len(leaders), max(ORDERS)), np.int64)
        recent[:, : written.shape[1]] = written
        scores = batch.read(
            self.nodes[first : first + CHUNK], recent[:, 0], batch.lengths[prompts] - 1 + depth, scored=True
        )
        advice = batch.mixer.advise(scores, recent, source, batch.styles[prompts], depth)
        waiting = slice(*self.branches.searchsorted([first, first + CHUNK]))
        after_word = torch.from_numpy(batch.given[leaders] == depth)
        return self.respond(
            _Turn(depth, advice, after_word, self.answers[waiting], self.branches[waiting] - first)
        )
