"""Telling which of the larger languages a text is in."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def language_identifier() -> Any:
    """py3langid's identifier, with probabilities for scores."""
    langid = import_module("py3langid.langid")  # It is slow to load, and seldom needed.
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
