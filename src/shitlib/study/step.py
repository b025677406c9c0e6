"""A notebook's view of its study. Whatever passes through it is written into the step's record."""

import base64
import json
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from shitlib import store
from shitlib.corpus.table import Outcome
from shitlib.errors import ShitlibError
from shitlib.study import layout, records, rows, session, settings
from shitlib.study.layout import LAST_OF_CHAIN, PSEUDONYMISE, SCRAPE, TRAIN, Study, number
from shitlib.study.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAMPLE_KEY = b"invented sample, so a public key"
INVENTED = "**This run uses the invented sample.** Its releases are fiction, and its results are practice."
REAL = "**This run uses your own data.** Its outputs can show real rows, so keep this notebook private."


def open_step(name: str, folder: str | Path | None, parameters: dict[str, Any]) -> "Step":
    passed = {**session.stray_parameters(), **parameters}
    given = {key: value for key, value in settings.check(passed).items() if passed[key] is not None}
    study = settings.choose_study(folder, given, layout.sample_study())
    step = Step(study, name, given, set(parameters))
    session.say(INVENTED if step.sees_only_fiction else REAL)
    return step


def _jsonable(value: Any) -> Any:
    return json.loads(json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)))


class _Watched:
    """Settings that note which of them are looked at."""

    def __init__(self, values: Settings, used: set[str]) -> None:
        self._values, self._used = values, used

    def __getattr__(self, name: str) -> Any:
        if name in Settings.model_fields:
            self._used.add(name)
        return getattr(self._values, name)


class Step:
    def __init__(self, study: Study, name: str, given: dict[str, Any], used: set[str]) -> None:
        self.study, self.name, self.number = study, name, number(name)
        self._given, self._used, self._values = given, used, settings.load(study, given)
        self.settings = cast(Settings, _Watched(self._values, used))
        self.is_sample = self._values.is_sample
        self._read: dict[str, str | None] = {}
        self._parents: dict[str, str | None] = {}
        self._wrote: set[Path] = set()
        self._results: dict[str, Any] = {"notes": {}, "funnel": [], "figures": {}, "tables": {}}
        self._original = os.environ.get(records.ORIGINAL_VARIABLE)
        self._notebook = os.environ.get(records.NOTEBOOK_VARIABLE)
        self._plain_ids = pd.Index([])

        if not self._values.all_invented and session.in_tracked_notebook():
            raise ShitlibError(
                "This notebook is part of the project, and real rows would be saved in it; "
                "open the study's own copy with `shitlib lab --study FOLDER`."
            )
        self._check_free()
        if not study.settings_file.exists():
            settings.remember(study, {})

    def _check_free(self) -> None:
        self.study.check_usable(self._values.all_invented)
        # The runner holds the lock for the notebooks it executes.
        if not self._notebook:
            with self.study.lock():
                pass

    @property
    def sees_only_fiction(self) -> bool:
        real = any(getattr(self._values, name) for name in self._used & {*settings.OWN_FILES, "fine_tune"})
        return self.is_sample and not real

    @property
    def verifying(self) -> bool:
        """Whether `shitlib run --verify` is redoing this step, which must then stay off the network."""
        return bool(self._original)

    def recorded(self, name: str) -> Any:
        """While verifying, what this step noted the first time, such as a plan that the clock chose."""
        if not self._original:
            return None
        return records.results(Study(Path(self._original)))[self.name]["notes"].get(name)

    def read(self, path: str | Path) -> Path:
        """Track a file or folder as an input."""
        path = Path(path).absolute()
        self._read[self.study.label(path)] = records.fingerprint(path)
        return path

    def wrote(self, path: str | Path) -> Path:
        """Track a file or folder as an output. It is hashed when the step finishes."""
        path = Path(path).absolute()
        self._wrote.add(path)
        return path

    def _output(self, path: Path) -> Path:
        self._check_free()
        path.parent.mkdir(parents=True, exist_ok=True)
        return self.wrote(path)

    def private(self, name: str) -> Path:
        return self._output(self.study.private(self.name) / name)

    def cache(self, name: str) -> Path:
        """A private file that only saves time, and so is no part of the record."""
        self.study.private(self.name).mkdir(parents=True, exist_ok=True)
        return self.study.private(self.name) / name

    def public(self, name: str) -> Path:
        """A file that outlives a purge and may be passed on."""
        return self._output(self.study.folder / name)

    @property
    def raw(self) -> Path:
        if not self.is_sample:
            return self.study.raw
        # Practice pages must mix neither with real ones nor with those of an older sample.
        return self.study.raw / f"practice-{records.fingerprint(layout.PACKAGE / 'sample')!s:.8}"

    @property
    def model(self) -> Path:
        return self.wrote(self.study.model) if self.number == TRAIN else self.read(self.study.model)

    @property
    def key(self) -> bytes:
        if self.sees_only_fiction:
            return SAMPLE_KEY
        path = self.study.key_file
        if not path.exists():
            with store.atomic(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_bytes(secrets.token_bytes(32))
        key = self.read(path).read_bytes()
        if len(key) < 16:
            raise ShitlibError(f"{path} is too short to be a key; delete it to get a new one.")
        return key

    def word_list(self, name: str, template: str | Path = "") -> Path:
        """A list for the user to extend. `template` is its first text, or a file that holds it."""
        path = self.study.folder / name
        if not path.exists():
            store.write_bytes(path, template.encode() if isinstance(template, str) else template.read_bytes())
        return self.read(path)

    def _require_pseudonymised(self, step: int) -> None:
        if step < PSEUDONYMISE < self.number <= LAST_OF_CHAIN:
            raise ShitlibError(f"{self.name} may see pseudonymised rows only, so none from before step 06.")

    def _parent(self, step: str) -> Path:
        path = self.read(self.study.rows(step))
        self._parents[self.study.label(path)] = self._read[self.study.label(path)]
        return path

    def _known_steps(self) -> list[str]:
        saved = (path.parent.name for path in self.study.folder.glob("*/[0-9][0-9]_*/rows.parquet"))
        return sorted({*saved, *(path.stem for path in layout.templates())})

    def _nearest(self) -> str:
        first = PSEUDONYMISE if self.number > PSEUDONYMISE else SCRAPE + 1
        for step in reversed(self._known_steps()):
            if first <= number(step) < min(self.number, LAST_OF_CHAIN) and self._parent(step).is_file():
                return step
        needed = "06_pseudonymise" if first == PSEUDONYMISE else "03_clean"
        raise ShitlibError(f"{self.name} needs the rows of {needed}; run that notebook in this study first.")

    def rows(self, step: str | None = None) -> pd.DataFrame:
        """The table that `step` saved; by default, that of the nearest earlier step that saved one."""
        step = step or self._nearest()
        self._require_pseudonymised(number(step))
        table = rows.read(self.study, self._parent(step), self.is_sample)
        if self.number == PSEUDONYMISE:
            self._plain_ids = pd.Index(table["id"])
        return table

    def inputs(self) -> pd.DataFrame:
        """All corpus files and everything scraped, as one table; the sample if there is neither."""
        from shitlib import corpus

        self._require_pseudonymised(SCRAPE)
        tables = [corpus.read(self.read(path)) for path in self.settings.corpus]
        if self.settings.source or (self.is_sample and self._parent("02_scrape").is_file()):
            tables.append(self.rows("02_scrape"))
        if self.is_sample and not any(map(len, tables)):
            from shitlib import sample

            tables = [sample.releases()]
        table = rows.combine(tables)
        if table.empty:
            raise ShitlibError("The study's corpus files and sources hold no headlines.")
        return table

    def sightings(self) -> pd.DataFrame:
        """The rows of the `sightings` files, else of the feeds that the study has polled; perhaps none."""
        from shitlib import corpus

        tables = [corpus.read(self.read(path)) for path in self.settings.sightings]
        if not tables and self.settings.source and "fetched_at" in (scraped := self.rows("02_scrape")):
            tables = [scraped.dropna(subset="fetched_at")]
        return rows.combine(tables) if tables else pd.DataFrame()

    def _remember_inputs(self) -> None:
        """Later notebooks must know that the rows are real, even if they are not told again."""
        inputs = {name: value for name, value in self._given.items() if name in ("corpus", "source")}
        if inputs:
            settings.remember(self.study, inputs)

    def save(self, result: Outcome | pd.DataFrame) -> None:
        """Store this step's rows for the next, with the rejects and the funnel of an Outcome."""
        frames = {"rows": result} if isinstance(result, pd.DataFrame) else vars(result)
        kept = frames["rows"]
        if len(self._plain_ids) and len(kept) and kept["id"].isin(self._plain_ids).all():
            raise ShitlibError("These rows still have their old ids, so they were not pseudonymised.")
        for part in ("rows", "rejected", "funnel"):
            if part in frames:
                rows.write(self.private(f"{part}.parquet"), frames[part], self.is_sample, self._parents)
        if "funnel" in frames:
            self._results["funnel"] = _jsonable(frames["funnel"].to_dict("records"))
        self._remember_inputs()

    def _exhibit(self, kind: str, name: str, ending: str, **facts: Any) -> Path:
        path = self._output(self.study.figures / f"{self.name[:2]}_{name}.{ending}")
        self._results[kind][name] = {"file": self.study.label(path), **facts}
        return path

    def figure(self, name: str, figure: "Figure", caption: str) -> None:
        """Show a figure, and publish it as PNG, SVG and PDF. It must hold aggregates only."""
        from shitlib.plots import export

        path = self._exhibit("figures", name, "png", caption=caption)
        self._wrote.update(export.save(figure, path.with_suffix("")))
        image = {"image/png": base64.b64encode(path.read_bytes()).decode(), "text/plain": f"Figure: {name}"}
        session.show(image, raw=True, metadata={"image/png": {"alt": caption}})
        session.say(f"*{caption}*")

    def table(self, name: str, frame: pd.DataFrame | pd.Series, caption: str) -> None:
        """Publish and show a table. It must hold aggregates only."""
        frame = pd.DataFrame(frame)
        mere_positions = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
        flat = frame.reset_index(drop=mere_positions, allow_duplicates=True)
        store.write_csv(self._exhibit("tables", name, "csv", caption=caption), flat)
        session.show(frame)
        session.say(f"*{caption}*")

    def note(self, **values: Any) -> None:
        """Publish named results, for later steps and the report."""
        self._results["notes"].update(_jsonable(values))

    def notes(self, step: str) -> dict[str, Any]:
        """What `step` noted; nothing if it has not run on these inputs."""
        return self._results_of(step).get("notes", {})

    def _results_of(self, step: str) -> dict[str, Any]:
        path = self.read(self.study.results(step))
        found = store.read_record(path, records.FORMAT) if path.is_file() else {}
        return found if found.get("sample") == self.is_sample else {}

    def results(self) -> dict[str, dict[str, Any]]:
        """Per earlier step that has run, and for this one so far: `notes`, `funnel`, `figures`, `tables`."""
        earlier = sorted({*self._known_steps(), *records.results(self.study)})
        found = {step: self._results_of(step) for step in earlier if number(step) < self.number}
        own = {"sample": self.is_sample, **self._results}
        return {**{step: result for step, result in found.items() if result}, self.name: own}

    def say(self, markdown: str) -> None:
        session.say(markdown)

    def conclude(self, markdown: str) -> None:
        """Show the step's finding and publish it for the report. It must quote no row."""
        self._results["finding"] = markdown
        session.say(markdown)

    def credits(self) -> list[str]:
        """The credit and terms that the study's sources require."""
        return records.credits(self.notes)

    def remember(self, **changes: Any) -> None:
        """Write settings to study.toml, for later runs."""
        settings.remember(self.study, settings.check(changes))

    def finish(self) -> None:
        """Write the results and the record, and remove what only an earlier run of this step made."""
        published = self._output(self.study.results(self.name))
        store.write_record(published, {"sample": self.is_sample, **self._results}, records.FORMAT)
        self._remember_inputs()
        wrote = {self.study.label(path): records.fingerprint(path) for path in sorted(self._wrote)}
        for name in (records.read(self.study, self.name) or {}).get("wrote", {}):
            old = self.study.folder / name
            ours = old.parent in (self.study.figures, self.study.private(self.name))
            if name not in wrote and ours and old.is_file():
                old.unlink()
        record = {
            "sample": self.is_sample,
            "notebook": self._notebook,
            "settings": {n: settings.plain(self.study, getattr(self._values, n)) for n in sorted(self._used)},
            "parameters": sorted(self._given),
            "read": {name: known for name, known in self._read.items() if name not in wrote},
            "wrote": wrote,
            "code": records.loaded_code(),
            "versions": records.library_versions(),
        }
        store.write_record(self.study.record(self.name), record, records.FORMAT)
