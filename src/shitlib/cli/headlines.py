"""`shitlib generate`."""

import gc
import secrets
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from shitlib.cli import output
from shitlib.decoding import decode
from shitlib.errors import ShitlibError
from shitlib.study import layout

STEERING = ("start", "about", "containing", "category")
SAMPLING = ("temperature", "top_p", "seed")


def _given(arguments: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _model_folder(arguments: Namespace) -> Path:
    folder: Path = arguments.model or (layout.named(arguments.study) or layout.latest()).model
    if not folder.is_dir():
        raise ShitlibError(f"There is no model in {folder}; `shitlib run` trains one.")
    return folder


def generate(arguments: Namespace) -> int:
    output.check(arguments.output)
    if arguments.n is not None and arguments.n < 1:
        raise ShitlibError(f"-n must be at least 1, not {arguments.n}.")
    if arguments.about_file:
        arguments.about = decode(arguments.about_file.read_bytes())
    if arguments.teaser_for and _given(arguments, ("n", *STEERING)):
        raise ShitlibError("--teaser-for writes one teaser for each headline, so it takes no -n or steering.")
    folder = _model_folder(arguments)
    if arguments.seed is None:
        arguments.seed = secrets.randbelow(1_000_000)
    print(f"Model {folder}, seed {arguments.seed}", file=sys.stderr)

    # Importing torch makes many objects and no garbage; searching them costs time now and again at exit.
    gc.disable()
    from shitlib import model

    gc.freeze()
    gc.enable()
    shitifier = model.load(folder)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if arguments.teaser_for:
            frame = shitifier.teasers(arguments.teaser_for, **_given(arguments, SAMPLING))
            frame = frame.dropna(subset="teaser")
            lines = [f"{row.headline}\n  {row.teaser}" for row in frame.itertuples()]
        else:
            n = 20 if arguments.n is None else arguments.n
            frame = shitifier.generate(n, **_given(arguments, STEERING + SAMPLING))
            lines = list(frame["headline"])
    text = "\n".join([*(f"# {notice}" for notice in frame["notice"].unique()), *lines])
    if lines and arguments.output:
        output.save(arguments.output, frame, text)
    if lines:
        print(text)
    for warning in caught:
        output.complain(warning.message)
    return 0 if lines else 1
