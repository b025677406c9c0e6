"""A corrector as one file of arrays and JSON. Loading it runs no code; checksums reveal damage."""

import json
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import torch

from shitlib import store
from shitlib.corrector.candidates import Reader
from shitlib.corrector.cloze import Cloze
from shitlib.corrector.counts import Tally
from shitlib.corrector.lexicon import Lexicon
from shitlib.corrector.memory import Memory
from shitlib.corrector.model import Corrector
from shitlib.corrector.proposals import Proposer, edit_key
from shitlib.errors import ShitlibError

FILE, VERSION = "corrector.npz", 1


def save(corrector: Corrector, folder: str | Path) -> None:
    reader, memory = corrector.reader, corrector.memory
    # The proposer also knows the edits of sources that were only compared; they stay out of the file.
    attested = set(memory.confusions.keys.tolist())
    learned = [
        (old, [n for n in new if edit_key(old, n) in attested])
        for old, new in reader.proposer.learned.items()
    ]
    record = {
        "format": VERSION,
        "thresholds": [corrector.threshold, corrector.edit_threshold],
        "lexicon": {field.name: getattr(reader.lexicon, field.name) for field in fields(Lexicon)},
        "learned": [(old, new) for old, new in learned if new],
        "trees": corrector.trees.model_to_string(),
    }
    arrays: dict[str, Any] = {"record": np.frombuffer(json.dumps(record).encode(), np.uint8)}
    arrays |= {f"network.{name}": weights.numpy() for name, weights in reader.network.state_dict().items()}
    for name, tally in {"ngrams": reader.ngrams, **memory._asdict()}.items():
        arrays |= {f"{name}.keys": tally.keys, f"{name}.counts": tally.counts[:, -1:]}
    with store.atomic(Path(folder).expanduser() / FILE) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def load(folder: str | Path) -> Corrector:
    path = Path(folder).expanduser() / FILE
    if not path.is_file():
        raise ShitlibError(f"{folder} holds no corrector: {FILE} is missing.")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        record = json.loads(arrays["record"].tobytes())
        if record["format"] <= VERSION:
            return _assemble(record, arrays)
    except (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ShitlibError(f"{path} is damaged: it is not a corrector that shitlib wrote.") from error
    raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")


def _assemble(record: dict[str, Any], arrays: dict[str, Any]) -> Corrector:
    lexicon = Lexicon(**record["lexicon"])
    with torch.random.fork_rng(devices=[]):
        network = Cloze(lexicon).eval()
    network.load_state_dict({name: torch.tensor(arrays[f"network.{name}"]) for name in network.state_dict()})
    ngrams, *memory = (Tally(arrays[f"{n}.keys"], arrays[f"{n}.counts"]) for n in ("ngrams", *Memory._fields))
    learned = {tuple(old): list(map(tuple, new)) for old, new in record["learned"]}
    reader = Reader(lexicon, network, ngrams, Proposer(lexicon, learned))
    return Corrector(
        reader, Memory(*memory), lightgbm.Booster(model_str=record["trees"]), *record["thresholds"]
    )
