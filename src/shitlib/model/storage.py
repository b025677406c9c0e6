"""A model is one safetensors file, so it is replaced whole or not at all, and loading it runs no code."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from shitlib import store, text
from shitlib.errors import ShitlibError
from shitlib.model.counts import Counts
from shitlib.model.guard import Guard
from shitlib.model.mixer import Gate, Mixer
from shitlib.model.network import Network
from shitlib.model.plan import Plan
from shitlib.model.shitifier import NOTICE, Shitifier
from shitlib.model.tokeniser import Tokeniser

FORMAT = 1
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"


def write(model: Shitifier, folder: Path) -> None:
    parts: dict[str, dict[str, Any]] = {
        "network": {name: weight.cpu().numpy() for name, weight in model.network.state_dict().items()},
        "gate": {name: weight.numpy() for name, weight in model.mixer.gate.state_dict().items()},
        "counts": {field.name: getattr(model.mixer.counts, field.name) for field in fields(Counts)},
        "guard": {field.name: getattr(model.guard, field.name) for field in fields(Guard)},
    }
    description = {
        "format": FORMAT,
        "word_hashes": text.HASH_VERSION,
        "notice": NOTICE,
        "plan": asdict(model.plan),
        "tokeniser": model.tokeniser.stored,
        **{name: getattr(model, name) for name in ("categories", "invented", "style", "facts")},
    }
    arrays = {f"{part}.{name}": array for part, named in parts.items() for name, array in named.items()}
    store.write_bytes(folder / WEIGHTS, save(arrays, {"shitifier": json.dumps(description)}))


def load(folder: str | Path) -> Shitifier:
    """The model that `train` left in `folder`. It needs nothing else, not the corpus either."""
    path = Path(folder) / WEIGHTS
    if not path.is_file():
        unfinished = path.with_name(CHECKPOINT).exists()
        advice = "its training was interrupted, and a rerun finishes it" if unfinished else "train one first"
        raise ShitlibError(f"There is no model in {folder}; {advice}.")
    parts: dict[str, dict[str, Any]] = {"network": {}, "gate": {}, "counts": {}, "guard": {}}
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["shitifier"])
            if about["format"] > FORMAT or about["word_hashes"] != text.HASH_VERSION:
                raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")
            for key in file.keys():  # noqa: SIM118 (the file is no dictionary)
                part, name = key.split(".", 1)
                parts[part][name] = file.get_tensor(key)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ShitlibError(f"{path} is damaged or is not a Shitifier; train it again.") from error
    with torch.random.fork_rng([]):
        network, gate = Network(len(parts["network"]["head"]), Plan(**about["plan"])), Gate()
    for part, module in (("network", network), ("gate", gate)):
        module.load_state_dict({name: torch.from_numpy(array) for name, array in parts[part].items()})
    return Shitifier(
        Tokeniser(about["tokeniser"]),
        network,
        Mixer(Counts(**parts["counts"]), gate),
        Guard(**parts["guard"]),
        *(about[name] for name in ("categories", "invented", "style", "facts")),
    )
