"""Which language a text is in."""

from shitlib.language.detector import LANGUAGES, UNDETERMINED, Detector, built_in, detect, learn, load

__all__ = ["LANGUAGES", "UNDETERMINED", "Detector", "built_in", "detect", "learn", "load"]
