"""Sentence vectors from a multilingual encoder, and the same story across outlets. Needs `transformers`."""

from shitlib.embeddings.stories import SIMILARITY, neighbours, same_story
from shitlib.embeddings.vectors import MODEL, embed, locate, version

__all__ = ["MODEL", "SIMILARITY", "embed", "locate", "neighbours", "same_story", "version"]
