"""Pairs of a faulty sentence and its correction: mined, read, screened, made up and exported."""

from shitlib.corrections import m2
from shitlib.corrections.reading import read_pairs, read_sentences, stream_pairs, stream_sentences
from shitlib.corrections.screening import Decontaminated, decontaminate, filter_machine

__all__ = [
    "Decontaminated",
    "decontaminate",
    "filter_machine",
    "m2",
    "read_pairs",
    "read_sentences",
    "stream_pairs",
    "stream_sentences",
]
