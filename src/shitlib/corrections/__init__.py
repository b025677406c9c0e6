"""Pairs of a faulty sentence and its correction: mined, read, screened, made up and exported."""

from shitlib.corrections import m2
from shitlib.corrections.exporting import export
from shitlib.corrections.judging import KINDS, REASONS
from shitlib.corrections.mining import BrokenDump, mine, sift
from shitlib.corrections.parts import mine_parts, stream_training
from shitlib.corrections.reading import read_pairs, read_sentences, stream_pairs, stream_sentences
from shitlib.corrections.screening import Decontaminated, decontaminate, filter_machine

__all__ = [
    "KINDS",
    "REASONS",
    "BrokenDump",
    "Decontaminated",
    "decontaminate",
    "export",
    "filter_machine",
    "m2",
    "mine",
    "mine_parts",
    "read_pairs",
    "read_sentences",
    "sift",
    "stream_pairs",
    "stream_sentences",
    "stream_training",
]
