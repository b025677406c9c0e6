"""The two other files at a site's root: TDMRep's tdmrep.json and Spawning's ai.txt."""

import json
import re
from collections.abc import Iterator
from typing import Any

from shitlib import web
from shitlib.rights.robots import Robots, matches
from shitlib.rights.verdict import Evidence

TDMREP = "/.well-known/tdmrep.json"
AI_TXT = "/ai.txt"

_RESERVES = re.compile(r"""(?i)tdm[-_]?reservation["']?\s*:\s*["']?(1|true)\b""")
# Several formats share the name ai.txt; most of the others have a line of this kind.
_NO_TRAINING = re.compile(
    r"(?im)^[ \t]*(?:(?:allow-|ai-|model-)*train(?:ing)?[ \t]*[:=][ \t]*(?:no|false|deny|disallow)\w*"
    r"|(?:disallow|no)-(?:ai-)?training[ \t]*:[ \t]*(?:/|\*|yes|true)(?!\S))"
)


class TdmRep:
    def __init__(self, text: str) -> None:
        try:
            document: Any = json.loads(text)
        except (ValueError, RecursionError):
            document = None
        listed = document if isinstance(document, list) else [document]
        entries = [entry for entry in listed if isinstance(entry, dict) and "tdm-reservation" in entry]
        self._entries = [(str(e.get("location") or "/"), json.dumps(e, ensure_ascii=False)) for e in entries]
        if not entries and (found := _RESERVES.search(text)):  # broken, or in a schema of its own
            self._entries = [("/", found[0])]

    def reservations(self, url: str) -> Iterator[Evidence]:
        """Unlike in robots.txt, the first match counts."""
        for location, entry in self._entries:
            if matches(web.path(location) if "://" in location else location, url):
                if _RESERVES.search(entry):
                    yield Evidence("TDMRep", "tdmrep.json", entry)
                return


class AiTxt:
    def __init__(self, text: str) -> None:
        self._rules = Robots(f"User-agent: *\nDisallow:\n{text}")  # rules ahead of any agent count too
        self._refusal = _NO_TRAINING.search(text)

    def reservations(self, url: str) -> Iterator[Evidence]:
        if self._refusal:
            yield Evidence("ai.txt", "ai.txt", f'"{self._refusal[0].strip()}"')
        # The file bars kinds of media by their endings, and headlines are text whatever the address says.
        page = url.partition("?")[0]
        for probe in (url, f"{page}.txt", f"{page}.html"):
            for agent in (web.AGENT, "gptbot"):
                if line := self._rules.rules(agent).barring(probe):
                    yield Evidence("ai.txt", "ai.txt", f'"{line}"')
                    return
