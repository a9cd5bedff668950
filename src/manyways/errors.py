"""The one exception for mistakes that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

_EXTRAS = dict.fromkeys(("fastapi", "starlette", "uvicorn"), "[serve]")
_EXTRAS |= dict.fromkeys(("num2words", "rouge_score"), "[summaries]")


class InputError(Exception):
    """A problem with a file, an option or a model. The message says where, and what to do."""


def missing_package(error: ModuleNotFoundError) -> InputError:
    if error.name == "torch":
        return InputError(
            "This needs the package torch, which is not installed: python -m pip install torch. An "
            "Intel Mac has no recent one, so train on another computer and copy the model."
        )
    extra = _EXTRAS.get(error.name or "", "")
    return InputError(
        f"This needs the package {error.name}, which is not installed. "
        f"In a clone of manyways, run: python -m pip install '.{extra}'"
    )


def nearest_name(wrong: str, known: Iterable[str]) -> str:
    """A sentence that suggests the right name, or lists them all when none is close."""
    names = sorted(known)
    close = get_close_matches(wrong, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."
