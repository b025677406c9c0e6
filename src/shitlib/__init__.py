"""From German headlines to a small transformer that writes new ones."""

__version__ = "0.1.0"
