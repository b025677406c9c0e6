"""Which words of a sentence are in the second of two languages: a chain of two states, summed over all paths.

A sentence has four readings: either language alone, or either as the host with the other as its guest.
All scores are in nats.
"""

import numpy as np

from shitlib.language.compiling import compiled, helper
from shitlib.language.kernels import Array

UNMIXED = 1.0  # the head start of a reading in one language


@helper
def _walk(scores: Array, switches: Array, forward: Array, chances: Array) -> float:
    """Forward-backward. Fills in each word's chance of state 1, and returns the score of all paths."""
    last = len(scores) - 1
    forward[0, 0], forward[0, 1] = scores[0, 0], scores[0, 1]
    for at in range(1, last + 1):
        for state in range(2):
            stay, switch = forward[at - 1, state], forward[at - 1, 1 - state] + switches[at, state]
            forward[at, state] = scores[at, state] + np.logaddexp(stay, switch)
    total, first, second = np.logaddexp(forward[last, 0], forward[last, 1]), 0.0, 0.0
    for at in range(last, -1, -1):
        chances[at] = np.exp(forward[at, 1] + second - total)
        first, second = first + scores[at, 0], second + scores[at, 1]
        first, second = (
            np.logaddexp(first, second + switches[at, 1]),
            np.logaddexp(second, first + switches[at, 0]),
        )
    return float(total)


@compiled
def weigh(evidence: Array, guests: Array, switches: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """Per word its chance of the second language if its sentence is mixed; per sentence the lead of the
    mixed readings, and whether the second language is the better one alone.

    Sentence `i` has the words `bounds[i]:bounds[i + 1]`, at least one.
    `evidence` speaks for the second language, `guests[word, k]` for the word being a guest in language `k`,
    and `switches[word, k]` for changing into `k` just before it.
    """
    leads, wholes = np.empty(len(bounds) - 1), np.empty(len(bounds) - 1, np.bool_)
    scores, forward = np.empty((len(evidence), 2)), np.empty((len(evidence), 2))
    chances, readings = np.empty((2, len(evidence))), np.empty(4)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for host in range(2):
            readings[2 + host] = UNMIXED
            for at in range(start, end):
                scores[at, 0], scores[at, 1] = 0.0, evidence[at]
                scores[at, 1 - host] += guests[at, 1 - host]
                readings[2 + host] += scores[at, host]
            readings[host] = _walk(scores[start:end], switches[start:end], forward, chances[host, start:end])
        mixed = np.logaddexp(readings[0], readings[1])
        share, alone = np.exp(readings[1] - mixed), np.logaddexp(readings[2], readings[3])
        for at in range(start, end):
            chances[0, at] += share * (chances[1, at] - chances[0, at])
        leads[sentence] = mixed - alone
        wholes[sentence] = readings[3] > readings[2]
    return chances[0], leads, wholes
