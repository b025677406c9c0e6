"""The detector: its tables, where they are kept, and the questions it answers about whole texts."""

import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.language import kernels
from shitlib.language.alphabet import PLANE, Alphabet
from shitlib.language.intrinsics import LANES
from shitlib.language.kernels import PER_NAT, Array
from shitlib.language.texts import Texts, utf8

LANGUAGES = (
    *("de", "en", "fr", "es", "it", "nl", "pt", "pl", "tr", "sv"),
    *("da", "nb", "fi", "cs", "ro", "hu", "ru", "uk", "el", "sk"),
)
UNDETERMINED = "und"
# Raise this whenever the tables' layout or contents change: it also names the cached copy.
FORMAT = 1
# Any text may quote a foreign name, and English words turn up everywhere: no one word may cost more nats.
STRAY_WORD, ENGLISH_LOAN = 12.0, 4.8

Languages = Iterable[str] | None
_COLUMNS = pd.Index(["language", "confidence"])
_TEXT = pd.StringDtype("pyarrow", np.nan)


class _Choice(NamedTuple):
    """What a set of candidate languages changes: the scripts that are known, and who may win."""

    letters: tuple[Array, Array, Array]
    handicaps: Array


def codes(languages: Iterable[str]) -> tuple[str, ...]:
    """Language codes as users type them (`DE`, `pt-BR`, `no`, "de,en"), in wordfreq's spelling."""
    typed = languages.replace(",", " ").split() if isinstance(languages, str) else languages
    plain = [str(code).strip().lower().replace("_", "-").partition("-")[0] for code in typed]
    if not plain:
        raise ShitlibError("The list of languages is empty; name at least one, or pass None for all.")
    return tuple(dict.fromkeys("nb" if code == "no" else code for code in plain))


def _tables(arrays: Mapping[str, Array]) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    return (arrays["word_entries"], arrays["word_costs"]), (arrays["gram_entries"], arrays["gram_costs"])


class Detector:
    """Tells its `languages` apart. Get one from `built_in`, `learn` or `load`."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = dict(arrays)
        self.languages: tuple[str, ...] = tuple(arrays["languages"].tolist())
        self._alphabet = Alphabet(*(arrays[name] for name in Alphabet._fields))
        self._tables = _tables(arrays)
        self._names = pa.array([*self.languages, UNDETERMINED], pa.large_string())
        self._choices: dict[tuple[str, ...], _Choice] = {}
        english = self.languages.index("en") if "en" in self.languages else 0
        loan = ENGLISH_LOAN if "en" in self.languages else STRAY_WORD
        self._ceilings = (round(STRAY_WORD * PER_NAT), english, round(loan * PER_NAT))
        self._no_totals = np.empty((0, 0), np.int32)

    def _choose(self, candidates: tuple[str, ...]) -> _Choice:
        if candidates not in self._choices:
            if unknown := [code for code in candidates if code not in self.languages]:
                known = ", ".join(sorted(self.languages))
                raise ShitlibError(f"This detector does not know {unknown[0]!r}; it knows {known}.")
            allowed = np.isin(self.languages, candidates)
            scripts = np.flatnonzero(self._arrays["written_in"][allowed].any(axis=0))
            letters = (self._alphabet.within(scripts.tolist()), *self._alphabet[1:3])
            handicaps = np.full(LANES, kernels.EXCLUDED, np.int32)
            handicaps[np.flatnonzero(allowed)] = 0
            self._choices[candidates] = _Choice(letters, handicaps)
        return self._choices[candidates]

    def detect(self, texts: Texts, languages: Languages = None) -> pd.DataFrame:
        """One row per text: its `language`, and the probability that this is right (0 for `und`)."""
        letters, handicaps = self._choose(self.languages if languages is None else codes(languages))
        choices, confidences = kernels.judge(
            *utf8(texts),
            letters,
            *self._tables,
            handicaps,
            len(self.languages),
            self._ceilings,
            self._no_totals,
        )
        taken = self._names.slice(choices[0], 1) if len(choices) == 1 else self._names.take(choices)
        names = pd.arrays.ArrowStringArray(taken, dtype=_TEXT)  # type: ignore[call-arg]
        index = texts.index if isinstance(texts, pd.Series) else pd.RangeIndex.from_range(range(len(choices)))
        # The usual constructor alone would take longer than all else in a call on one text.
        blocks = [(names, np.array([0])), (confidences[None], np.array([1]))]
        return create_dataframe_from_blocks(blocks, index, _COLUMNS.view())

    def costs(self, texts: Texts, languages: Languages = None, capped: bool = True) -> pd.DataFrame:
        """Per text and language, how many nats less likely the text is than in the best of `languages`.

        Rows of undetermined texts are NaN. Unless `capped`, a stray word weighs all that the tables say.
        """
        candidates = self.languages if languages is None else codes(languages)
        letters, handicaps = self._choose(candidates)
        data, offsets = utf8(texts)
        totals = np.empty((len(offsets) - 1, len(self.languages)), np.int32)
        ceilings = self._ceilings if capped else (255, 0, 255)
        choices, _ = kernels.judge(
            data, offsets, letters, *self._tables, handicaps, len(self.languages), ceilings, totals
        )
        nats = totals[:, [self.languages.index(code) for code in candidates]] / PER_NAT
        nats[choices == len(self.languages)] = np.nan
        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame(nats - nats.min(axis=1, keepdims=True), index, list(candidates))

    def fame(self, words: Texts, languages: Languages = None) -> tuple[Array, Array]:
        """Per word and language, 0 to about 3 for the commonest; and into how many parts each word falls."""
        candidates = self.languages if languages is None else codes(languages)
        _, _, keys, firsts = kernels.cut(*utf8(words), self._choose(candidates).letters)
        famous, parts = self._arrays["famous"], np.diff(firsts)
        rows = np.searchsorted(famous, keys).clip(max=len(famous) - 1)
        table = self._arrays["fame"][rows][:, [self.languages.index(code) for code in candidates]]
        table = table.astype(np.float32) * (famous[rows] == keys)[:, None]
        fame = np.zeros((len(parts), len(candidates)), np.float32)
        fame[parts > 0] = np.minimum.reduceat(table, firsts[:-1][parts > 0])
        return fame, parts

    def save(self, path: str | Path) -> None:
        with store.atomic(Path(path)) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, format=FORMAT, **self._arrays)


def _is_sound(arrays: Mapping[str, Array]) -> bool:
    """Whether the compiled loops can trust these: they check no bounds, and search until an empty slot."""
    width, folded = len(arrays["languages"]), arrays["folded"]
    return (
        all(0 in entries and len(costs) == kernels.ROWS * width + LANES for entries, costs in _tables(arrays))
        and 0 < width <= LANES
        and len(folded) == PLANE
        and arrays["fame"].shape == (len(arrays["famous"]), width)
        and len(arrays["pairs"]) == len(arrays["composed"]) > 0
    )


def load(path: str | Path) -> Detector:
    """Read what `Detector.save` wrote."""
    if not Path(path).is_file():
        raise ShitlibError(f"There is no language detector at {path}.")
    version = FORMAT
    with suppress(ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        with open(path, "rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        version = int(arrays.pop("format"))
        if version == FORMAT and _is_sound(arrays):
            return Detector(arrays)
    if version != FORMAT:
        raise ShitlibError(f"{path} was written by another version of shitlib; learn its languages again.")
    raise ShitlibError(f"{path} is damaged: it is not a language detector that shitlib wrote.")


def learn(texts: Mapping[str, Texts], languages: Iterable[str] = LANGUAGES) -> Detector:
    """A detector for `languages` from wordfreq, and for each key of `texts` from those texts."""
    # Only a build needs wordfreq, which is slow to import.
    from shitlib.language import building

    own = {codes([code])[0]: sample for code, sample in texts.items()}
    wanted = codes([*(codes(languages) if languages else ()), *own])
    if len(wanted) > LANES:
        raise ShitlibError(f"A detector holds at most {LANES} languages, not {len(wanted)}.")
    sources = {code: building.from_texts(code, own[code]) if code in own else None for code in wanted}
    return Detector(building.build(sources))


@cache
def built_in(further: tuple[str, ...] = ()) -> Detector:
    """The detector for LANGUAGES and any `further` ones of wordfreq, built once per machine."""
    path = store.cache_folder() / f"{'-'.join(['languages', *further])}-{FORMAT}.npz"
    with suppress(ShitlibError):
        return load(path)
    from filelock import FileLock

    from shitlib.language import building

    for code in further:
        building.word_list(code)
    detector = None
    # Without a folder to write to, the detector still works; the next process builds it again.
    with suppress(OSError), FileLock(path.with_suffix(".lock")):
        with suppress(ShitlibError):
            return load(path)
        detector = learn({}, LANGUAGES + further)
        detector.save(path)
    return detector or learn({}, LANGUAGES + further)


def covering(languages: Iterable[str]) -> Detector:
    return built_in(tuple(sorted(set(languages).difference(LANGUAGES))))


def detect(texts: Texts, languages: Languages = None) -> pd.DataFrame:
    """One row per text: `language` (ISO 639-1, or `und`) and `confidence`. A Series keeps its index.

    `languages` restricts the candidates, and may name any language of wordfreq.
    """
    candidates = None if languages is None else codes(languages)
    return covering(candidates or ()).detect(texts, candidates)
