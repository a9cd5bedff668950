"""Varieties of one language, such as pt-BR and zh-Hant, as other programs name and ask for them."""

from collections.abc import Sequence

import langcodes

from manyways.text.languages import base_language, best_matches, known_tag, language_tag

_ARGOS_CODES = {"pb": "pt-BR", "zt": "zh-Hant"}


def variety_name(tag: str) -> str:
    """The English name with its script or region, such as `Portuguese (Brazil)`."""
    return langcodes.Language.get(tag).display_name() if langcodes.tag_is_valid(tag) else tag


def argos_code(tag: str) -> str:
    """The code under which Argos and LibreTranslate look for a language."""
    if base_language(tag) == "zh":
        return "zt" if _script(tag) == "Hant" else "zh"
    return {"pt-BR": "pb", "fil": "tl"}.get(tag, tag.lower())


def closest_variety(label: str, tags: Sequence[str]) -> str | None:
    """The tag that serves a request for `label`, but never in another script than it asks for."""
    if label in tags:
        return label
    if not label.strip() or set(label) & set("/\\.:\n"):
        return None
    wanted = language_tag(_ARGOS_CODES.get(label.lower(), label))
    related = [tag for tag in tags if base_language(known_tag(tag) or tag) == base_language(wanted)]
    if not (related and known_tag(wanted)):  # One of the two has only its speakers' name.
        return next((tags[index] for index in best_matches(wanted, tags)), None)
    same_script = [tag for tag in related if _script(tag) == _script(wanted)]
    # A bare `sr` or `zh` names no script, though `zh-Hans`, which becomes `zh`, does.
    is_bare = "-" not in label.replace("_", "-") and "-" not in wanted and "(" not in label
    fitting = same_script or (related if is_bare else [])

    def distance(tag: str) -> tuple[bool, int]:
        return tag != wanted, langcodes.tag_distance(wanted, known_tag(tag) or tag)

    return min(fitting, key=distance, default=None)


def _script(tag: str) -> str | None:
    return langcodes.Language.get(known_tag(tag) or "und").maximize().script
