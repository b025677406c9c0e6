"""The compiled loops: cut texts into words, find each word's costs, add them up.

A cost is minus the log of a probability, in units of 1 / PER_NAT nats, one byte per language. A table is a
pair of flat arrays: open-addressed entries (a fingerprint above a row number), and those rows of costs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shitlib.language.alphabet import EDGE, FOREIGN, JOINS, PLANE
from shitlib.language.compiling import apart, compiled, helper
from shitlib.language.intrinsics import LANES, add_row, prefetch, softmin

Array = NDArray[Any]
PER_NAT = 16
ORDER, BITS = 5, 12
GRAM_MASK = (1 << ORDER * BITS) - 1
WORD_START = sum(EDGE << BITS * place for place in range(ORDER))
LONGEST_WORD = 48
BLOCK_BYTES = 4096
AHEAD = 16
ROW_BITS = 19
ROWS = 1 << ROW_BITS
MISSING = -1
MIXER = 0x2545F4914F6CDD1D
EXCLUDED = 2**31 - 1
# The words of one text are not independent witnesses, so their summed costs are scaled down.
RATES = (0.94 * np.arange(33).clip(1) ** -0.15 / PER_NAT).astype(np.float32)
u64 = np.uint64


@helper
def _place(key: int, size: int) -> tuple[int, int]:
    """The home slot and the fingerprint, which is never 0."""
    mixed = (u64(key) ^ u64(key) >> u64(31)) * u64(MIXER)
    slot = (mixed >> u64(32)) * u64(size) >> u64(32)
    return int(np.int64(slot)), max(int(np.int64(mixed) & 0xFFFFFFFF) >> ROW_BITS, 1)


@helper
def _probe(entries: Array, key: int) -> int:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot, mark = _place(key, len(entries))
    while entries[u64(slot)] >> ROW_BITS != mark and entries[u64(slot)] != 0:
        slot = slot + 1 if slot + 1 < len(entries) else 0
    return slot


@helper
def _row(entries: Array, key: int) -> int:
    entry = np.int64(entries[u64(_probe(entries, key))])
    return int(entry & ROWS - 1) if entry else MISSING


@helper
def _expect(entries: Array, key: int) -> None:
    prefetch(entries, _place(key, len(entries))[0])


@compiled
def insert(entries: Array, keys: Array, rows: Array) -> None:
    """Earlier keys end up nearer to their home slot, and win where two fingerprints coincide."""
    for i in range(len(keys)):
        _expect(entries, keys[min(i + AHEAD, len(keys) - 1)])
        slot = _probe(entries, keys[i])
        if not entries[slot]:
            entries[slot] = _place(keys[i], len(entries))[1] << ROW_BITS | rows[i]


@helper
def _compose(pairs: Array, composed: Array, letter: int, accent: int) -> int:
    low, high, pair = 0, len(pairs) - 1, letter << 16 | accent
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if pairs[middle] < pair else (low, middle)
    return int(composed[low]) if pairs[low] == pair else letter


@helper
def _hash(key: int, symbol: int) -> int:
    return int(np.int64(u64(key) << u64(7) | u64(key) >> u64(57)) ^ symbol * MIXER)


@helper
def _decode(data: Array, at: int) -> tuple[int, int]:
    """The code point of several bytes that starts at `at`, and where the next starts."""
    code = (np.int64(data[u64(at)]) & 31) << 6 | data[u64(at + 1)] & 63
    if data[u64(at)] < 0xE0:
        return int(code), at + 2
    if data[u64(at)] < 0xF0:
        return int((code << 6 | data[u64(at + 2)] & 63) & 0xFFFF), at + 3
    return PLANE - 1, at + 4


@apart
def _cut(data: Array, offsets: Array, letters: tuple, words: tuple, firsts: Array) -> None:
    """Fill `words` from the UTF-8 texts at `offsets`, and `firsts` with the number of words before each.

    Word `k` is `symbols[starts[k]:starts[k + 1]]` and has the hash `keys[k]`.
    """
    folded, pairs, composed = letters
    symbols, starts, keys = words
    count, length = np.int64(0), np.int64(0)
    for text in range(len(offsets) - 1):
        at, end, key = offsets[text], offsets[text + 1], 0
        while at < end:
            if data[u64(at)] < 0x80:
                packed, at = np.int64(folded[data[u64(at)]]), at + 1
            else:
                code, at = _decode(data, at)
                packed = np.int64(folded[u64(code)])
                if packed & JOINS:
                    if key:
                        plain = np.int64(symbols[length - 1])
                        symbols[length - 1] = _compose(pairs, composed, plain, packed - JOINS)
                        key ^= _hash(0, plain) ^ _hash(0, np.int64(symbols[length - 1]))
                    continue
                while packed >> 16:
                    symbols[length] = packed & 0xFFFF
                    key, length, packed = _hash(key, packed & 0xFFFF), length + 1, packed >> 16
            # No branch here: where a word ends is what a processor cannot predict.
            letter = -packed >> 63
            symbols[u64(length)] = packed
            length -= letter
            keys[u64(count)], starts[u64(count + 1)] = key, length
            count += (key != 0) & ~letter
            key = _hash(key, packed) & letter
        keys[count], starts[count + 1] = key, length
        count += key != 0
        firsts[text + 1] = count


@compiled
def _room(size: int, texts: int) -> tuple[Array, Array, Array]:
    most = (size + texts) // 2 + 3
    starts = np.empty(most, np.int64)
    starts[0] = 0
    return np.empty(2 * size + 1, np.uint16), starts, np.empty(most, np.int64)


@compiled
def cut(data: Array, offsets: Array, letters: tuple) -> tuple[Array, Array, Array, Array]:
    """Symbols, starts and keys of all words, and the first word of each text."""
    words = _room(offsets[-1] - offsets[0], len(offsets))
    firsts = np.zeros(len(offsets), np.int64)
    _cut(data, offsets, letters, words, firsts)
    count = firsts[-1]
    return words[0][: words[1][count]], words[1][: count + 1], words[2][:count], firsts


@helper
def _extend(gram: int, symbols: Array, at: int, end: int) -> int:
    """The n-gram that follows `gram`. Scripts past U+0FFF share the upper half of the 12 bits."""
    symbol = np.int64(symbols[at]) if at < end else EDGE
    return int(gram << BITS | (symbol if symbol < 4096 else 2048 + symbol % 2048)) & GRAM_MASK


@compiled
def grams(symbols: Array, starts: Array) -> Array:
    """The n-gram that ends at each letter, and at the end of each word."""
    found = np.empty(starts[-1] - starts[0] + len(starts) - 1, np.int64)
    for word in range(len(starts) - 1):
        gram = WORD_START
        for at in range(starts[word], starts[word + 1] + 1):
            gram = _extend(gram, symbols, at, starts[word + 1])
            found[at - starts[0] + word] = gram
    return found


@helper
def _queue(symbols: Array, start: int, end: int, entries: Array, queue: Array, size: int) -> int:
    """Add a word's n-grams to the first `size` of `queue`, and return the new size."""
    gram = WORD_START
    for at in range(start, min(end, start + LONGEST_WORD) + 1):
        gram = _extend(gram, symbols, at, end)
        _expect(entries, gram)
        queue[u64(size)], size = gram, size + 1
    return size


@apart
def _resolve(queue: Array, size: int, table: tuple, width: int, waiting: Array) -> None:
    """Replace each n-gram by the row of its longest tail on record. All go one letter shorter together."""
    entries, costs = table
    for at in range(size):
        waiting[at] = at
    for order in range(ORDER, 0, -1):
        left = 0
        for turn in range(size):
            at = waiting[u64(turn)]
            row = _row(entries, queue[at])
            if row == MISSING and order > 1:
                queue[at] &= (1 << BITS * (order - 1)) - 1
                _expect(entries, queue[at])
                waiting[u64(left)], left = at, left + 1
            else:
                queue[at] = row
                prefetch(costs, row * width)
                prefetch(costs, row * width + LANES - 1)
        size = left


@helper
def _spell(rows: Array, first: int, letters: int, costs: Array, width: int, total: Array) -> int:
    """Set `total` to the costs of spelling the word whose rows begin at `first`; return where they end."""
    for lane in range(LANES):
        total[lane] = 0
    last = first + min(letters, LONGEST_WORD) + 1
    for at in range(first, last):
        if rows[u64(at)] != MISSING:
            add_row(total, costs, rows[u64(at)] * width, 255)
    return last


@helper
def _least(total: Array, width: int) -> int:
    least = total[0]
    for lane in range(width):
        least = min(least, total[u64(lane)])
    return int(least)


@compiled
def spell(symbols: Array, starts: Array, table: tuple, width: int) -> Array:
    """The cost of spelling each word in each language, less that in the cheapest."""
    found, total = np.empty((len(starts) - 1, width), np.int32), np.empty(LANES, np.int32)
    queue, size, done = np.empty(starts[-1] - starts[0] + len(found), np.int64), 0, 0
    for word in range(len(found)):
        size = _queue(symbols, starts[word], starts[word + 1], table[0], queue, size)
    _resolve(queue, size, table, width, np.empty(size, np.uint32))
    for word in range(len(found)):
        done = _spell(queue, done, starts[word + 1] - starts[word], table[1], width, total)
        least = _least(total, width)
        for lane in range(width):
            found[word, lane] = total[lane] - least
    return found


@helper
def _is_foreign(symbols: Array, start: int, end: int) -> bool:
    foreign = 0
    for at in range(start, end):
        foreign += symbols[at] == FOREIGN
    return 2 * foreign > end - start


@compiled
def judge(
    data: Array,
    offsets: Array,
    letters: tuple,
    lexicon: tuple,
    spelling: tuple,
    handicaps: Array,
    width: int,
    ceilings: tuple[int, int, int],
    totals: Array,
) -> tuple[Array, Array]:
    """Per text the position of its language (`width` for none) and the probability of that.

    `handicaps` has 0 in the lanes that may win and EXCLUDED in the others.
    `ceilings` are the most a word may cost, the position of English, and the most it may cost above that.
    `totals`, unless it has no rows, receives each text's costs.
    """
    texts = len(offsets) - 1
    (entries, costs), (ceiling, english, loan) = lexicon, ceilings
    choices, confidences = np.full(texts, width, np.int8), np.zeros(texts)
    room = BLOCK_BYTES
    for text in range(texts):
        room = max(room, offsets[text + 1] - offsets[text] + 1)
    words = _room(room, 0)
    symbols, starts, keys = words
    firsts, rows = np.zeros(BLOCK_BYTES + 1, np.int64), np.empty(len(keys), np.int64)
    queue, waiting = np.empty(len(symbols), np.int64), np.empty(len(symbols), np.uint32)
    total, spelt, row = np.empty(LANES, np.int32), np.empty(LANES, np.int32), np.zeros(LANES, np.uint8)
    first = 0
    while first < texts:
        # A block of texts goes through in several passes, so that each can announce what the next will read.
        block = 1
        while first + block < texts and offsets[first + block + 1] - offsets[first] + block < BLOCK_BYTES:
            block += 1
        _cut(data, offsets[first : first + block + 1], letters, words, firsts)
        queued, done = 0, 0
        for word in range(-AHEAD, firsts[block]):
            if word + AHEAD < firsts[block]:
                _expect(entries, keys[word + AHEAD])
            if word >= 0:
                rows[word] = _row(entries, keys[word]) if symbols[starts[word]] != FOREIGN else MISSING
                if rows[word] != MISSING:
                    prefetch(costs, rows[word] * width)
                    prefetch(costs, rows[word] * width + LANES - 1)
                elif not _is_foreign(symbols, starts[word], starts[word + 1]):
                    queued = _queue(symbols, starts[word], starts[word + 1], spelling[0], queue, queued)
        _resolve(queue, queued, spelling, width, waiting)
        for text in range(block):
            for lane in range(LANES):
                total[lane] = 0
            foreign, count = 0, firsts[text + 1] - firsts[text]
            for word in range(firsts[text], firsts[text + 1]):
                start, end, at = starts[word], starts[word + 1], rows[word] * width
                if at >= 0:
                    add_row(total, costs, at, min(ceiling, costs[at + english] + loan))
                elif _is_foreign(symbols, start, end):
                    foreign, count = foreign + end - start, count - 1
                else:
                    done = _spell(queue, done, end - start, spelling[1], width, spelt)
                    least = _least(spelt, width)
                    for lane in range(width):
                        row[u64(lane)] = min(spelt[u64(lane)] - least, 255)
                    add_row(total, row, 0, min(ceiling, row[english] + loan))
            if 2 * foreign < starts[firsts[text + 1]] - starts[firsts[text]]:
                best, odds = softmin(total, handicaps, RATES[min(count, len(RATES) - 1)])
                choices[first + text], confidences[first + text] = best, 1 / odds
            if len(totals):
                for lane in range(width):
                    totals[first + text, lane] = total[lane]
        first += block
    return choices, confidences
