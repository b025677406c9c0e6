"""Content-Signal (Cloudflare) and Content-Usage (IETF draft), in robots.txt or as headers."""

import re
from collections.abc import Iterable, Iterator

from shitlib.rights.verdict import ANY_AI, TRAIN, Evidence

# Publishers mix up the two vocabularies, and earlier drafts had wider keys.
_FORBIDS = dict.fromkeys(["ai-train", "train-ai", "train-genai", "tdm"], TRAIN)
_FORBIDS |= dict.fromkeys(["ai-input", "ai-use", "ai"], ANY_AI)
_PAIR = re.compile(r"""(?i)(?<![\w-])([\w-]+)\s*=\s*["']?(yes|no|y|n)\b""")


def narrowest(signal: str, where: str, statements: Iterable[tuple[str, str]]) -> Iterator[Evidence]:
    """Of (path, value) pairs that cover a page, the longest path decides each key, and a no wins a tie."""
    deciding: dict[str, tuple[int, bool, str]] = {}
    for path, value in statements:
        line = f"{signal}: {value}" if path == "/" else f"{signal}: {path} {value}"
        for key, answer in _PAIR.findall(value):
            stated = len(path), answer.lower().startswith("n"), line
            deciding[key.lower()] = max(deciding.get(key.lower(), stated), stated)
    for key, (_, refuses, line) in deciding.items():
        if refuses and key in _FORBIDS:
            yield Evidence(signal, where, f'"{line}"', _FORBIDS[key])
