"""The manifests of earlier format versions, in today's form. The files are left as they are."""

from typing import Any


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a `model.json` as the current format version has it."""
    if stored["format_version"] == 1:
        recipe, is_pretrained = stored["recipe"], stored["network"] == "pretrained"
        decoding = {
            "beam": recipe.get("beam", 4),
            "length_penalty": recipe.get("length_penalty", 1.0),
            "context": recipe.get("context", 0),
            "context_method": recipe.get("context_method", "joined"),
            "placeholders": recipe.get("placeholders", 0) > 0,
            "float16": not is_pretrained,
        }
        return stored | {"format_version": 2, "pretrained": is_pretrained, "decoding": decoding}
    return stored
