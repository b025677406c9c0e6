"""From a table to a saved model: tokenise, count, train the network, then teach the gate."""

import copy
import json
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from shitlib import store
from shitlib.model import examples, storage
from shitlib.model.counts import Counts
from shitlib.model.examples import Row, Shard
from shitlib.model.guard import Guard
from shitlib.model.material import Material, by_style, encode
from shitlib.model.mixer import Gate, Mixer
from shitlib.model.network import Network
from shitlib.model.plan import SUBWORDS, Plan, Tokens, Wishes, choose, epoch_tokens, even_legs, subwords
from shitlib.model.shitifier import Shitifier
from shitlib.model.tokeniser import HEADLINE, Tokeniser
from shitlib.transformer import Dropout, Loop, Progress, best_device, torch_threads

MINUTES = 1.5
FINE_TUNING_EPOCHS = 4
FINE_TUNING_RATE = 0.15
MAX_TEASER_LESSONS = 150
SPLIT_LEGS = 78

Watcher = Callable[[float, Shitifier], None]


def train(
    table: pd.DataFrame | Sequence[str],
    folder: str | Path,
    minutes: float | None = None,
    steps: int | None = None,
    threads: int | None = None,
    *,
    seed: int = 0,
    context: int | None = None,
    layers: int | None = None,
    heads: int | None = None,
    width: int | None = None,
    tokens: Tokens | None = None,
    device: str | None = None,
    plan: Plan | None = None,
    invented: Iterable[str] = (),
    watch: Watcher | None = None,
) -> Shitifier:
    """Train for at most `minutes`, everything included, or for `steps`, and save the model in `folder`.

    Rows with `may_train` false are left out, and a `split` column is obeyed. `tokens` is a number of
    subwords or "characters". `plan`, from an earlier model, overrules all other settings and repeats its run.
    `invented` lists made-up names that the guard may pass. `watch` gets the share done and the model so far.
    An interrupted run resumes when it is called again with the same rows and settings.
    """
    started = time.perf_counter()
    minutes = MINUTES if minutes is None and steps is None else minutes
    wishes = Wishes(
        minutes, steps, threads, context, layers, heads, width, tokens, seed, device or best_device()
    )
    material = Material.of(table)
    # Only the start of each teaser counts, or teasers would claim the whole vocabulary.
    texts = [line for item in material.train for line in (item.headline, item.teaser[:150]) if line]
    tokens = plan.tokens if plan else tokens or subwords(texts)
    tokeniser = Tokeniser.train(
        texts, SUBWORDS if tokens == "characters" else int(tokens), tokens == "characters"
    )
    categories = material.categories
    rows = encode(material.train, tokeniser, categories)
    vocabulary = tokeniser.size + len(categories)
    deadline = math.inf if plan or minutes is None else started + 60 * minutes
    plan = plan or choose(replace(wishes, tokens=tokens), rows, vocabulary)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(plan.seed)
        network, gate = Network(vocabulary, plan), Gate()
    mixer = Mixer(Counts.of(by_style(rows, plan.context)), gate)
    model = Shitifier(tokeniser, network, mixer, Guard.of(material.texts), categories, sorted(invented))
    model.facts = _facts(rows, plan.context)
    return _fit(model, material, rows, Path(folder), deadline, [minutes], watch)


def fine_tune(
    base: Shitifier, titles: pd.DataFrame | Sequence[str], folder: str | Path, seed: int = 0
) -> Shitifier:
    """A copy of `base` that writes like `titles`, saved in `folder`. The guard protects both corpora."""
    material = Material.of(titles)
    rows = encode(material.train, base.tokeniser, base.categories)
    batch = max(256 // base.plan.context, 1)
    steps = FINE_TUNING_EPOCHS * epoch_tokens(rows, base.plan.context) / (batch * base.plan.context)
    network = copy.deepcopy(base.network)
    network.plan = replace(
        base.plan,
        batch=batch,
        rate=FINE_TUNING_RATE,
        decay=0.0,
        dropout=0.1,
        seed=seed,
        threads=1,
        device="cpu",
        bfloat16=False,
        ends=even_legs(math.ceil(steps)),
    )
    # Styles past the vocabulary belong to fine-tuning; each round takes the next.
    style = max(base.style + 1, len(network.head))
    own = Counts.of({style: by_style(rows, base.plan.context)[HEADLINE]})
    longest = max(base.facts["longest_headline"], _facts(rows, base.plan.context)["longest_headline"])
    model = replace(
        base,
        network=network,
        mixer=Mixer(base.mixer.counts.joined(own), copy.deepcopy(base.mixer.gate)),
        guard=base.guard.joined(Guard.of(material.texts)),
        style=style,
        facts={**base.facts, "longest_headline": longest, "fine_tuned_on": len(rows)},
    )
    return _fit(model, material, rows, Path(folder), math.inf, base.facts["losses"], None)


def _facts(rows: Sequence[Row], context: int) -> dict[str, int]:
    return {
        "rows": len(rows),
        "teasers": sum(bool(row.teaser) for row in rows),
        "truncated_headlines": sum(len(row.headline) >= context for row in rows),
        "truncated_teasers": sum(
            len(r.teaser) > examples.room_for_text(context, len(r.headline)) for r in rows
        ),
        "longest_headline": min(max(len(row.headline) for row in rows) + 1, context),
    }


def _fit(
    model: Shitifier,
    material: Material,
    rows: Sequence[Row],
    folder: Path,
    deadline: float,
    origin: object,
    watch: Watcher | None,
) -> Shitifier:
    plan, network = model.plan, model.network.to(model.plan.device)
    prompts, answers = _exam(model, encode(material.held_out, model.tokeniser, model.categories))
    exam_tokens = sum(
        len(prompt.tokens) + 2 * len(answer) for prompt, answer in zip(prompts, answers, strict=True)
    )

    def loss(shard: Shard, generator: torch.Generator) -> torch.Tensor:
        return network.loss(*shard.tensors(network.head.device), Dropout(plan.dropout, generator))

    identity = json.dumps([material.digest, asdict(plan), origin])
    checkpoint = folder / storage.CHECKPOINT
    loop = Loop(network.rules(), loss, plan.threads, plan.seed, checkpoint, identity, bfloat16=plan.bfloat16)
    left = deadline - time.perf_counter()

    def time_allowed() -> float:
        """What is left once the gate, which runs on one thread, has had its turn."""
        per_token = (
            loop.progress.seconds * plan.threads / max(loop.progress.step * plan.batch * plan.context, 1)
        )
        return left - min(1.0 + 0.5 * exam_tokens * per_token, left / 3) if loop.progress.step > 5 else left

    def splitting(step: int) -> float:
        """The last legs show whole subwords only, as all later texts will have them."""
        ends = loop.progress.ends
        return 0.0 if len(ends) >= SPLIT_LEGS and step >= ends[SPLIT_LEGS - 1] else plan.splitting

    def after_leg(progress: Progress) -> None:
        if watch:
            watch(len(progress.ends) / len(plan.ends), model)

    folder.mkdir(parents=True, exist_ok=True)
    with store.lock(folder / ".lock", f"Another run is training a model in {folder}."):
        batches = examples.batches(
            rows, plan.context, plan.batch, plan.threads, plan.seed, model.tokeniser.halves, splitting
        )
        progress = loop.run(batches, plan.ends, time_allowed, after_leg)
        network.cpu().plan = replace(plan, ends=progress.ends)
        with torch_threads(1):
            model.mixer.gate.fit(model.decoder.lessons(prompts, answers), plan.seed)
        model.facts |= {
            "epochs": progress.step * plan.batch * plan.context / epoch_tokens(rows, plan.context),
            "losses": [None if math.isnan(loss) else loss for loss in progress.losses],
        }
        storage.write(model, folder)
        (folder / storage.CHECKPOINT).unlink(missing_ok=True)
    return model


def _exam(model: Shitifier, rows: Sequence[Row]) -> tuple[list[examples.Prompt], list[list[int]]]:
    """The held-out rows in every form that the gate will meet."""
    forms = [(row, 1.0) for row in rows]
    paired = [row for row in rows if row.teaser]
    forms += [(row, 0.0) for row in paired[: len(rows) // 2]]
    forms += [(row, examples.ABOUT_SHARE) for row in paired[:MAX_TEASER_LESSONS]]
    labelled = np.arange(len(forms)) % 3 == 0
    posed = [
        examples.pose(row, model.plan.context, form, label)
        for (row, form), label in zip(forms, labelled, strict=True)
    ]
    return [model.styled(prompt) for prompt, _ in posed], [answer for _, answer in posed]
