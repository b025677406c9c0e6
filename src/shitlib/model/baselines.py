"""What a transformer has to beat: models that only count characters."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from shitlib.model.tokeniser import BYTES

START, STOP = "\x02", "\x03"
LONGEST = 200


class KneserNey:
    """Predicts a character from the `order - 1` before it: order 1 is letter frequencies, order 2 bigrams.

    Interpolated Kneser-Ney smoothing, with each order's discount estimated from its counts of one and two.
    """

    def __init__(self, headlines: Iterable[str], order: int) -> None:
        self.order = order
        self._followers: dict[str, dict[str, int]] = defaultdict(dict)
        self._discounts = [0.0] * order
        pending = Counter(gram for line in headlines for gram in self._grams(line))
        for length in range(order, 0, -1):
            grams = {gram: count for gram, count in pending.items() if len(gram) == length}
            for gram, count in grams.items():
                self._followers[gram[:-1]][gram[-1]] = count
            often = Counter(grams.values())
            self._discounts[length - 1] = (often[1] + 1) / (often[1] + 2 * often[2] + 2)
            # A shorter n-gram counts once for each longer one that ends in it.
            pending = Counter({gram: count for gram, count in pending.items() if len(gram) < length})
            pending.update(gram[1:] for gram in grams)

    def _grams(self, headline: str) -> Iterator[str]:
        marked = f"{START}{headline}{STOP}"
        return (marked[max(end - self.order, 0) : end] for end in range(2, len(marked) + 1))

    def _known(self, context: str) -> Iterator[tuple[dict[str, int], float]]:
        """Followers and discount of each known end of `context`, longest first."""
        for start in range(len(context) + 1):
            if followers := self._followers.get(context[start:]):
                yield followers, self._discounts[len(context) - start]

    def chance(self, context: str, character: str) -> float:
        chance, left = 0.0, 1.0
        for followers, discount in self._known(context):
            total = sum(followers.values())
            chance += left * max(followers.get(character, 0) - discount, 0) / total
            left *= discount * len(followers) / total
        return chance + left / BYTES

    def bits(self, headlines: Sequence[str]) -> list[float]:
        """The surprise at each headline with its end."""
        return [-sum(math.log2(self.chance(g[:-1], g[-1])) for g in self._grams(line)) for line in headlines]

    def bits_per_char(self, headlines: Sequence[str]) -> float:
        return sum(self.bits(headlines)) / sum(len(line) + 1 for line in headlines)

    def sample(self, n: int, seed: int = 0) -> list[str]:
        """Unguarded: at high orders these are often training headlines."""
        dice = random.Random(seed)
        return [self._write(dice) for _ in range(n)]

    def _write(self, dice: random.Random) -> str:
        line = START
        while line[-1] != STOP and len(line) < LONGEST:
            for followers, discount in self._known(line[max(len(line) - self.order + 1, 0) :]):
                weights = [*(count - discount for count in followers.values()), discount * len(followers)]
                if drawn := dice.choices([*followers, ""], weights)[0]:
                    line += drawn
                    break
        return line.strip(START + STOP)
