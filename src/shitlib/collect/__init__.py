"""Headlines from archives and feeds, collected only where the site allows it."""

from shitlib.collect.previewing import Preview, preview
from shitlib.collect.scraping import ask, load, scrape, stored
from shitlib.collect.several import credits, scrape_all, survey
from shitlib.collect.source import Source, built_in
from shitlib.collect.visit import Refused

__all__ = [
    "Preview",
    "Refused",
    "Source",
    "ask",
    "built_in",
    "credits",
    "load",
    "preview",
    "scrape",
    "scrape_all",
    "stored",
    "survey",
]
