"""The rows of spectra and corrections in breadth.py. Trainings are cut short: their steps are a setting."""

from pkgutil import resolve_name
from typing import Any

import breadth_inputs as inputs
import pandas as pd
from breadth_calls import Call, Peer, table, timed
from breadth_inputs import DUMP, PAIRS, SPECTRA, Scale, lib, scratch

SENTENCES = Scale("sentences", 300, 20_000)
pairs = table(inputs.learner_pairs)


def sentences(count: int) -> list[str]:
    return pd.read_parquet(inputs.clean_sentences(count))["sentence"].tolist()


def labelled(count: int, instrument: int = 1) -> tuple[Any, ...]:
    spectra = inputs.tablets(count, instrument)
    bands = spectra.drop(columns=["sample", "assay_mg"])
    return bands.columns.astype(float), bands.to_numpy(), spectra["assay_mg"], spectra["sample"]


def spectrum_model() -> Any:
    return lib("spectra.load")(inputs.spectrum_model(SPECTRA.small))


def by_nlpaug(noise: Any, given: list[str]) -> float:
    typist = resolve_name("nlpaug.augmenter.char.KeyboardAug")(lang="de", aug_word_p=0.1, aug_char_max=1)
    return timed(typist.augment)(given)


COMPANIONS = [
    Call("spectra.read", inputs.spectra_file, SPECTRA, Peer("pandas", timed(pd.read_csv))),
    Call("spectra.train, 10 steps", labelled, SPECTRA, options={"steps": 10}),
    Call("spectra.load", lambda _: inputs.spectrum_model(SPECTRA.small), inputs.ONCE),
    Call("spectra.SpectrumModel.predict", lambda n: (spectrum_model(), *labelled(n)[:2]), SPECTRA),
    Call(
        "spectra.SpectrumModel.adapt", lambda n: (spectrum_model(), *labelled(n, 2)), Scale("spectra", 10, 30)
    ),
    Call("corrections.mine", inputs.dump, DUMP, Peer("mwxml", timed("mining.usual_way"), DUMP.usual)),
    Call("corrections.read_pairs", inputs.learner_pairs, PAIRS),
    Call("corrections.read_sentences", inputs.clean_sentences, SENTENCES),
    Call("corrections.decontaminate", lambda n: ({"pairs": pairs(n)}, {"test": sentences(2_500)}), PAIRS),
    Call("corrections.filter_machine", pairs, PAIRS),
    Call(
        "corrections.export",
        lambda n: (pairs(n), scratch() / "pairs.jsonl"),
        PAIRS,
        options={"source": "Falko-MERLIN", "licence": "its own"},
    ),
    Call("corrections.confusions.count", pairs, PAIRS),
    Call(
        "corrections.Noise.pairs",
        lambda n: (lib("corrections.Noise")(), sentences(n)),
        SENTENCES,
        Peer("nlpaug", by_nlpaug, 1_000),
    ),
    Call("corrections.traps.select", sentences, SENTENCES),
    Call(
        "corrector.train, 30 trees",
        lambda n: (pairs(n), sentences(2 * n)),
        Scale("pairs", 200, 1_000),
        options=inputs.BRIEFLY,
    ),
    Call("corrector.load", lambda _: inputs.corrector(1_000), inputs.ONCE),
    Call(
        "corrector.Corrector.correct",
        lambda n: (lib("corrector.load")(inputs.corrector(1_000)), pairs(n)["before"]),
        Scale("sentences", 10, 500),
    ),
]
