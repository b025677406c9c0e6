"""Pairs of a faulty sentence and its correction: mined, read, screened, made up and exported."""

from shitlib.corrections import confusions, edits, m2, noise, traps
from shitlib.corrections.exporting import export
from shitlib.corrections.judging import KINDS, REASONS, verdict
from shitlib.corrections.mining import BrokenDump, mine, sift
from shitlib.corrections.noise import Noise
from shitlib.corrections.parts import mine_parts, stream_training
from shitlib.corrections.reading import read_pairs, read_sentences, stream_pairs, stream_sentences
from shitlib.corrections.screening import Decontaminated, decontaminate, filter_machine, hold_out

__all__ = [
    "KINDS",
    "REASONS",
    "BrokenDump",
    "Decontaminated",
    "Noise",
    "confusions",
    "decontaminate",
    "edits",
    "export",
    "filter_machine",
    "hold_out",
    "m2",
    "mine",
    "mine_parts",
    "noise",
    "read_pairs",
    "read_sentences",
    "sift",
    "stream_pairs",
    "stream_sentences",
    "stream_training",
    "traps",
    "verdict",
]
