"""A model is one safetensors file, so it is replaced whole or not at all, and loading it runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.spectra.network import Network, untrained
from shitlib.spectra.reference import Plan, Reference

FORMAT = 1
FILE = "spectra.safetensors"
CURVES = ("wavelengths", "mean", "factors", "effects", "noise", "jitter")


def write(folder: Path, references: list[Reference], networks: list[Network], about: dict[str, Any]) -> None:
    arrays = {f"reference{at}.{name}": getattr(r, name) for at, r in enumerate(references) for name in CURVES}
    for at, network in enumerate(networks):
        arrays |= {f"network{at}.{name}": weight.numpy() for name, weight in network.state_dict().items()}
    numbers = [{"centre": r.centre, "contrast": r.contrast, "plan": asdict(r.plan)} for r in references]
    description = {"format": FORMAT, "references": numbers, "networks": len(networks), "model": about}
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    try:
        store.write_bytes(folder / FILE, save(contiguous, {"spectra": json.dumps(description)}))
    except OSError as error:
        raise ShitlibError(f"The model cannot be saved in {folder}: {error.strerror}.") from error


def read(folder: Path) -> tuple[list[Reference], list[Network], dict[str, Any]]:
    path = folder / FILE
    if not path.is_file():
        raise ShitlibError(f"There is no model of spectra in {folder}; train one with folder=... first.")
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["spectra"])
            if about["format"] > FORMAT:
                raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")
            references = [
                Reference(
                    **{name: file.get_tensor(f"reference{at}.{name}") for name in CURVES},
                    **{**numbers, "plan": Plan(**numbers["plan"])},
                )
                for at, numbers in enumerate(about["references"])
            ]
            networks = [untrained(0) for _ in range(about["networks"])]
            for at, network in enumerate(networks):
                stored = {name: file.get_tensor(f"network{at}.{name}") for name in network.state_dict()}
                network.load_state_dict({name: torch.from_numpy(array) for name, array in stored.items()})
            return references, networks, about["model"]
    except (SafetensorError, KeyError, TypeError, RuntimeError, json.JSONDecodeError) as error:
        raise ShitlibError(f"{path} is damaged or is not a model of spectra; train it again.") from error
