"""Vectors for texts: finding the model, and encoding each text only once."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache as memoised
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from shitlib import store, text
from shitlib.errors import ShitlibError

if TYPE_CHECKING:
    from shitlib.embeddings.encoder import Encoder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
METHOD = 1
_FILES = ["*.json", "*.safetensors", "*.model", "*.txt"]
_TEXTS_AT_ONCE = 20_000


def embed(
    texts: Iterable[str | None], model: str | Path | None = None, *, cache: str | Path | None = None
) -> NDArray[np.float32]:
    """One unit vector per text, with the same bits whatever the other texts, their order or the threads.

    `model` is a folder or a name on Hugging Face, which is downloaded once. Vectors reveal their texts,
    so they are cached in this process only, unless `cache` names a file to keep them in.
    """
    folder = locate(model)
    fingerprint = _fingerprint(folder)
    # Half a surrogate pair can be neither hashed nor tokenised.
    listed = [one.encode(errors="replace").decode() for one in text.strings(texts)]
    if not listed:
        return np.zeros((0, _encoder(folder, fingerprint).network.config.hidden_size), np.float32)
    keys = {one: hashlib.sha256(f"{METHOD} {fingerprint} {one}".encode()).digest() for one in listed}
    with _database(cache) as database:
        query = "SELECT vector FROM vectors WHERE key = ?"
        known = {one: row[0] for one, key in keys.items() for row in database.execute(query, (key,))}
        new = [one for one in keys if one not in known]
        with tqdm(total=len(new), desc="Encoding", unit=" texts", delay=5, leave=False) as progress:
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                for batch, vectors in _encoder(folder, fingerprint).encode(
                    new[start : start + _TEXTS_AT_ONCE]
                ):
                    known |= zip(batch, (vector.astype("<f4").tobytes() for vector in vectors), strict=True)
                    with database:  # one transaction a batch, so an interrupted run keeps its work
                        rows = [(keys[one], known[one]) for one in batch]
                        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                    progress.update(len(batch))
    return np.frombuffer(bytearray().join(known[one] for one in listed), "<f4").reshape(len(listed), -1)


def version(model: str | Path | None = None) -> str:
    """Names the method and, by a hash of its files, the model behind a vector."""
    return f"embeddings {METHOD}, model {_fingerprint(locate(model))[:12]}"


def locate(model: str | Path | None = None) -> Path:
    """The folder that holds `model`. A name is looked for in Hugging Face's cache before any download."""
    if not find_spec("transformers"):
        raise ShitlibError("Embeddings need transformers: pip install '.[embeddings]' in a clone.")
    name = str(model or MODEL)
    if (folder := Path(name).expanduser()).is_dir():
        return folder.resolve()
    if isinstance(model, Path) or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise ShitlibError(f"There is no folder {name} to load an encoder from.")
    from huggingface_hub import snapshot_download

    failure: Exception | str = "it has no safetensors weights"
    for offline in (True, False):
        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=offline))
        except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
            failure = failure if offline else type(error).__name__
        else:
            if any(folder.glob("*.safetensors")):
                return folder
    raise ShitlibError(f"{name} is no folder, and could not be had from Hugging Face ({failure}).")


def _fingerprint(folder: Path) -> str:
    files = sorted(path for pattern in (*_FILES, "1_Pooling/*.json") for path in folder.glob(pattern))
    digests = (_digest(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files)
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


@memoised
def _digest(path: Path, size: int, modified: int) -> str:
    return store.digest(path)


@lru_cache(maxsize=1)
def _encoder(folder: Path, fingerprint: str) -> "Encoder":
    from shitlib.embeddings.encoder import Encoder

    return Encoder(folder)


@memoised
def _in_memory() -> sqlite3.Connection:
    return _connect(":memory:")


def _connect(path: str | Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    return database


@contextmanager
def _database(path: str | Path | None) -> Iterator[sqlite3.Connection]:
    if path is None:
        yield _in_memory()
        return
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(_connect(path)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise ShitlibError(f"{path} cannot be used as a cache of vectors ({error}).") from error
