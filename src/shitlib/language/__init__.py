"""Which language a text is in. `profiles` and `trials` hold the classic methods, for comparison."""

from shitlib.language.detector import LANGUAGES, UNDETERMINED, Detector, built_in, detect, learn, load
from shitlib.language.screening import foreignness, screen
from shitlib.language.tagging import tag

__all__ = [
    "LANGUAGES",
    "UNDETERMINED",
    "Detector",
    "built_in",
    "detect",
    "foreignness",
    "learn",
    "load",
    "screen",
    "tag",
]
