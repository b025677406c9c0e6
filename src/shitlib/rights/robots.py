"""robots.txt: the rules for us (RFC 9309), and what else its owner says in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from protego import Protego

from shitlib import decoding, web
from shitlib.rights import notices, preferences
from shitlib.rights.verdict import FETCH, NOTHING, Evidence

WHERE = "robots.txt"

# Barring one of these says that the owner does not want a model trained on the text.
TRAINERS = re.compile(
    "gptbot|ccbot|claudebot|anthropic-ai|claude-web|(google|applebot|webzio)-extended|meta-externalagent"
    "|cohere-(ai|training-data-crawler)|deepseek(bot|-crawler)?|grokbot|mistralai-crawler|laiondownloader"
    "|ai2bot(-dolma)?|pangubot|chatglm(-spider)?|img2dataset"
)
# These also turn up in plain lists of nuisances, so it takes two of them.
MIXED = re.compile("(bytespider|diffbot|facebookbot|omgili|amazonbot|timpibot)(?:bot)?")
# These fetch for a search or for a user's question, and say little about training.
ASSISTANTS = re.compile("(chatgpt|claude|perplexity|mistralai)-user|(oai|claude)-searchbot|perplexitybot")

_LINE = re.compile(
    r"(?i)(user[- _]?agent|dis+al+[oa]w|allow|crawl[- ]?delay|content-signal|content-usage|licen[cs]e)"
    r"(?:\s*:|\s|$)\s*(.*)"
)
_RULE_ON_AGENT_LINE = re.compile(r"(?i)\s(dis)?allow\s*:\s*(\S+)")
_PATH = ("/", "*")

Rule = tuple[str, str]  # "Allow" or "Disallow", and a path pattern


@lru_cache(maxsize=4096)
def _only(pattern: str) -> Protego:
    path = "".join(pattern.split())
    return Protego.parse(f"User-agent: *\nDisallow: {path if path.startswith(_PATH) else '/' + path}")


def matches(pattern: str, url: str) -> bool:
    """Whether a path pattern, with `*` and `$` as in robots.txt, covers `url`."""
    return not _only(pattern).can_fetch(url, web.AGENT)


class Rules:
    """The merged groups of one agent. Protego does the matching."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = [(kind, path) for kind, path in rules if path.startswith(_PATH)]

    @cached_property
    def _matcher(self) -> Protego:
        # Beyond the RFC, Protego takes "Allow: /a/index.html" to open "/a/" too; the star prevents it.
        lines = (f"{kind}: {path}{'*' * path.endswith('/index.html')}" for kind, path in self.rules)
        return Protego.parse("\n".join(["User-agent: *", *lines]))

    def barring(self, url: str) -> str | None:
        """The line that bars `url`, if one does."""
        if web.path(url) == "/robots.txt" or self._matcher.can_fetch(url, web.AGENT):
            return None
        barred = sorted((path for kind, path in self.rules if kind == "Disallow"), key=len, reverse=True)
        return f"Disallow: {next((path for path in barred if matches(path, url)), barred[0])}"


@dataclass
class _Group:
    agents: dict[str, str] = field(default_factory=dict)  # product token, and its spelling in the file
    rules: list[Rule] = field(default_factory=list)


def _agents(value: str) -> dict[str, str]:
    names = (re.match(r"\s*(\*(?!\w)|\*?[\w-]*)", name) for name in value.split(","))
    return {name[1].lower().lstrip("*") or name[1]: name[1] for name in names if name and name[1]}


def _concern(agents: Iterable[str]) -> str:
    """Whom a line under these agents addresses: "us", "all" (which includes AI crawlers) or "others"."""
    if web.AGENT in agents:
        return "us"
    return "all" if any(name == "*" or TRAINERS.fullmatch(name) for name in agents) else "others"


class Robots:
    def __init__(self, text: str) -> None:
        self._groups = [_Group()]  # the first takes the rules that stand ahead of any agent
        self._delays: dict[str, float] = {}
        self._statements: list[tuple[str, str, str]] = []  # name, value, and whom it concerns
        self._rules: dict[str, Rules] = {}
        lines = decoding.lines(text.lstrip("\ufeff\ufffd"))
        self._read(lines)
        self._notices = list(notices.in_comments(lines, WHERE))
        self._names = {token: name for group in self._groups for token, name in group.agents.items()}
        self._ai = [t for t in self._names if any(k.fullmatch(t) for k in (TRAINERS, MIXED, ASSISTANTS))]

    def _read(self, lines: list[str]) -> None:
        group, closed, spoken, apart = self._groups[0], True, False, True
        concern, delayed = "all", set[str]()
        for line in lines:
            found = _LINE.match(line.partition("#")[0].strip())
            if not found:
                apart |= not line.strip()
                continue
            name, value = found[1].lower(), found[2]
            if name.startswith("user"):
                # A Crawl-delay or a signal does not end a group, unless an empty line follows it.
                if closed or (spoken and apart):
                    group, closed, spoken, concern, delayed = _Group(), False, False, "others", set()
                    self._groups.append(group)
                agents = _agents(value)
                group.agents |= agents
                delayed |= agents.keys() & {web.AGENT, "*"}
                concern = max(concern, _concern(agents), key=["others", "all", "us"].index)
                if rule := _RULE_ON_AGENT_LINE.search(value):
                    self._groups.append(_Group(agents, [("Disallow" if rule[1] else "Allow", rule[2])]))
            elif name.startswith(("dis", "allow")):
                closed = True
                group.rules += [("Allow" if name == "allow" else "Disallow", value)] if value else []
            elif name.startswith("crawl"):
                spoken = True
                if seconds := re.match(r"[0-9]*[.,]?[0-9]+", value):
                    for agent in delayed if group.agents else ["*"]:
                        self._delays[agent] = max(self.delay_of(agent), float(seconds[0].replace(",", ".")))
            else:
                spoken = True
                # A line set apart from the group above is meant for the whole site.
                self._statements.append((name, value, "all" if apart else concern))
                continue
            apart = False

    def delay_of(self, agent: str) -> float:
        return self._delays.get(agent, 0.0)

    @property
    def crawl_delay(self) -> float | None:
        return self._delays.get(web.AGENT, self._delays.get("*"))

    @property
    def licences(self) -> list[str]:
        """The addresses of RSL documents. Those in our own group replace the general ones."""
        named = [
            (value, whom) for name, value, whom in self._statements if name.startswith("licen") and value
        ]
        return [url for url, whom in named if whom == "us"] or [url for url, whom in named if whom == "all"]

    @property
    def speaks_of_ai(self) -> bool:
        return bool(self._ai or self._statements or self._notices)

    def rules(self, agent: str) -> Rules:
        agent = agent.lower() if agent.lower() in self._names else "*"
        if agent not in self._rules:
            self._rules[agent] = Rules(r for g in self._groups if agent in g.agents for r in g.rules)
        return self._rules[agent]

    def bars(self, url: str) -> list[Evidence]:
        line = self.rules(web.AGENT).barring(url)
        return [Evidence("Disallow", WHERE, f'"{line}"', FETCH)] if line else []

    def reservations(self, url: str) -> Iterator[Evidence]:
        yield from self._bans(url)
        yield from self._notices
        for signal in ("Content-Signal", "Content-Usage"):
            stated = (v for name, v, whom in self._statements if name == signal.lower() and whom != "others")
            scoped = [re.findall(r"(?s)^([/*]\S*)?\s*(.*)", value)[0] for value in stated]
            covering = [(path or "/", value) for path, value in scoped if matches(path or "/", url)]
            yield from preferences.narrowest(signal, WHERE, covering)

    def _bans(self, url: str) -> Iterator[Evidence]:
        barred = {token: line for token in self._ai if (line := self.rules(token).barring(url))}
        mixed = {found[1] for token in barred if (found := MIXED.fullmatch(token))}
        if barred:
            first = min(barred, key=lambda token: not TRAINERS.fullmatch(token))
            others = ", ".join(self._names[token] for token in barred if token != first)
            quote = f'"User-agent: {self._names[first]}", "{barred[first]}"' + (others and f"; also {others}")
            if TRAINERS.fullmatch(first) or len(mixed) > 1:
                yield Evidence("AI crawlers barred by name", WHERE, quote)
            else:
                yield Evidence("A ban that says little about training", WHERE, quote, NOTHING)
