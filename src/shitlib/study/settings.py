"""Every setting of a study, checked in one place, and study.toml."""

import difflib
import os
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from tomlkit.exceptions import TOMLKitError

from shitlib import decoding, store
from shitlib.errors import ShitlibError
from shitlib.study import layout
from shitlib.study.layout import Study

FORMAT = 1
HEADING = "# This study's inputs and settings. Relative paths start from this folder.\n"
# Training is bounded by time or by steps; setting one lifts the other.
RIVALS = {"minutes": "steps", "steps": "minutes"}
# Files that bring real data into a study even if its corpus is the sample.
OWN_FILES = (
    "sightings",
    "spectra",
    "dumps",
    "held_back",
    "pairs",
    "machine_pairs",
    "sentences",
    "benchmarks",
)


def _base(info: ValidationInfo) -> Path:
    return info.context or Path.cwd()


def _absolute(path: Path, info: ValidationInfo) -> Path:
    return (_base(info) / path.expanduser()).resolve()


def _source(source: str, info: ValidationInfo) -> str:
    is_file = "://" not in source and (source.lower().endswith(".toml") or (_base(info) / source).is_file())
    return str(_absolute(Path(source), info)) if is_file else source


def _items(value: Any, info: ValidationInfo) -> Any:
    """A comma separates items, unless it belongs to a file's name or to a URL."""
    if not isinstance(value, str):
        return [value] if isinstance(value, Path) else value
    if value and os.path.exists(_base(info) / Path(value).expanduser()):
        return [value]
    parts = re.split(r",(?=\s|\w+://)", value)
    items = (item for part in parts for item in ([part] if "://" in part else part.split(",")))
    return [item.strip() for item in items if item.strip()]


def _day(value: Any, info: ValidationInfo) -> Any:
    # The form that study.toml has needs no parser, so a step does not come to depend on the collector.
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        return value
    from shitlib.collect.source import day

    return day(value, end=info.field_name == "until")


Unique = AfterValidator(lambda items: list(dict.fromkeys(items)))
File = Annotated[Path, AfterValidator(_absolute)]
Files = Annotated[list[File], BeforeValidator(_items), Unique]
Sources = Annotated[list[Annotated[str, AfterValidator(_source)]], BeforeValidator(_items), Unique]
Day = Annotated[date, BeforeValidator(_day)]
Share = Annotated[float, Field(gt=0, le=1)]
HeldOut = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    """None leaves the choice to the library."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    corpus: Files = []
    source: Sources = []
    contact: str | None = None
    since: Day | None = None
    until: Day | None = None
    from_folder: File | None = None
    research: bool = False

    language: Annotated[str, AfterValidator(str.lower)] = "de"
    min_length: NonNegativeInt | None = None
    max_length: PositiveInt | None = None
    threshold: Share = 0.7
    window_days: NonNegativeInt | None = None
    coverage: Share = 0.999
    keep_characters: str | None = None
    cutoff: NonNegativeInt | None = None
    validation_share: HeldOut | None = None
    test_share: HeldOut | None = None

    sightings: Files = []
    encoder: str | None = None
    similarity: Share | None = None
    spectra: Files = []
    target: str = "target"
    sample_column: str | None = None
    dumps: Files = []
    held_back: Files = []
    pairs: Files = []
    machine_pairs: Files = []
    sentences: Files = []
    benchmarks: Files = []

    seed: NonNegativeInt = 0
    minutes: PositiveFloat | None = None
    steps: PositiveInt | None = None
    threads: PositiveInt | None = None
    context: PositiveInt | None = None
    layers: PositiveInt | None = None
    heads: PositiveInt | None = None
    width: PositiveInt | None = None
    tokens: PositiveInt | Literal["characters"] | None = None
    fine_tune: File | None = None

    n: PositiveInt = 20
    temperature: Annotated[float, Field(ge=0)] | None = None
    top_p: Share | None = None
    start: str | None = None
    about: str | None = None
    containing: str | None = None
    category: str | None = None

    @model_validator(mode="after")
    def _in_order(self) -> "Settings":
        for low, high in (("since", "until"), ("min_length", "max_length")):
            bounds = getattr(self, low), getattr(self, high)
            if None not in bounds and bounds[0] > bounds[1]:
                raise ShitlibError(f"{low} ({bounds[0]}) lies past {high} ({bounds[1]})")
        return self

    @property
    def files(self) -> list[Path]:
        """Every file and folder that the settings name."""
        source_files = [Path(source) for source in self.source if Path(source).is_absolute()]
        own = [path for name in OWN_FILES for path in getattr(self, name)]
        named = [*self.corpus, *own, *source_files, self.fine_tune, self.from_folder]
        return [path for path in named if path]

    @property
    def is_sample(self) -> bool:
        return not (self.corpus or self.source)

    @property
    def all_invented(self) -> bool:
        """The sample can be joined by real titles, or by the files of a companion."""
        return self.is_sample and not any(getattr(self, name) for name in (*OWN_FILES, "fine_tune"))


def check(values: Mapping[str, Any], base: Path | None = None, where: str = "") -> dict[str, Any]:
    """`values` in their proper types, with paths taken from `base`. The word "none" asks for the default."""
    for name in values:
        if name not in Settings.model_fields:
            close = difflib.get_close_matches(name.lower(), [*Settings.model_fields, "study_folder"], 1)
            hint = f"did you mean {close[0]!r}?" if close else f"they are {', '.join(Settings.model_fields)}."
            raise ShitlibError(f"There is no setting {name!r}{where}; {hint}")
    chosen = {name: value for name, value in values.items() if str(value).lower() != "none"}
    try:
        settings = Settings.model_validate(chosen, context=base)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        subject = f"{fault['loc'][0]} cannot be {fault['input']!r}" if fault["loc"] else "is contradictory"
        raise ShitlibError(f"The setting {subject}{where}: {cause[0].lower()}{cause[1:]}.") from None
    return {name: getattr(settings, name) for name in values}


def _document(study: Study) -> tomlkit.TOMLDocument:
    if not study.settings_file.is_file():
        return tomlkit.parse(f"{HEADING}format = {FORMAT}\n")
    try:
        document = tomlkit.parse(decoding.decode(study.settings_file.read_bytes()))
    except TOMLKitError as error:
        raise ShitlibError(f"{study.settings_file} is not valid TOML: {error}.") from None
    if document.get("format", FORMAT) != FORMAT:
        raise ShitlibError(f"{study.settings_file} was written by a newer shitlib; upgrade to open it.")
    return document


def _lifted(changes: Mapping[str, Any]) -> set[str]:
    return {rival for name, rival in RIVALS.items() if changes.get(name) and rival not in changes}


def load(study: Study, changes: Mapping[str, Any] | None = None) -> Settings:
    """The settings in study.toml, overruled by `changes` that `check` has passed."""
    changes = changes or {}
    dropped = {"format", *changes, *_lifted(changes)}
    stored = {name: value for name, value in _document(study).unwrap().items() if name not in dropped}
    stored = check(stored, study.folder, f" in {study.settings_file}")
    return Settings(**check({**stored, **changes}))


def plain(study: Study, value: Any) -> Any:
    """A setting as TOML and JSON can hold it."""
    if isinstance(value, list):
        return [plain(study, item) for item in value]
    if isinstance(value, Path) or (isinstance(value, str) and value.startswith(f"{study.folder}/")):
        return study.label(Path(value))
    return value.isoformat() if isinstance(value, date) else value


def users_files(study: Study) -> set[Path]:
    """What lies inside the study but is the user's: inputs past and present, and what was there first."""
    inside = {path for path in load(study).files if study.folder in path.parents}
    noted = store.read_record(study.found_file, FORMAT)["files"] if study.found_file.exists() else []
    return inside | {study.folder / name for name in noted}


def _note_users_files(study: Study) -> None:
    files = users_files(study) if study.settings_file.exists() else set(study.private_files())
    if files:
        store.write_record(study.found_file, {"files": sorted(map(study.label, files))}, FORMAT)


def remember(study: Study, changes: Mapping[str, Any]) -> None:
    """Write checked `changes` to study.toml, keeping the user's comments."""
    load(study, changes)
    document = _document(study)
    _note_users_files(study)
    if not (ignore := study.folder / ".gitignore").exists():
        store.write_bytes(ignore, "".join(f"/{name}\n" for name in layout.PRIVATE).encode())
    for name, value in {**dict.fromkeys(_lifted(changes)), **changes}.items():
        if value is None or value == []:
            document.pop(name, None)
        else:
            document[name] = plain(study, value)
    store.write_bytes(study.settings_file, tomlkit.dumps(document).encode())


def choose_study(folder: str | Path | None, changes: Mapping[str, Any], default: Study) -> Study:
    """The named study, else the one in data/ for the inputs among `changes`, else `default`."""
    if study := layout.named(folder):
        return study
    inputs = changes.get("corpus", []), changes.get("source", [])
    origins = [*inputs[0], *inputs[1]]
    if default == layout.sample_study():
        origins += [path for name in OWN_FILES for path in changes.get(name, [])]
        origins += filter(None, [changes.get("fine_tune")])

    def fits(study: Study) -> bool:
        """Other inputs of the same name keep their study."""
        stored = load(study)
        return (stored.corpus, stored.source) == inputs or stored.is_sample

    return next(filter(fits, layout.called_after(str(origins[0])))) if origins else default
