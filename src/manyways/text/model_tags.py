"""Which of a multilingual model's language tags stands for a language."""

from collections.abc import Sequence

import langcodes
from langcodes.data_dicts import MACROLANGUAGES

from manyways.text.languages import base_language, known_tag, script_tag

# OPUS-MT's own codes, and languages that a tag for their group means first.
_ALIASES = {"pob": "pt-BR"}
_MEMBERS = {"no": "nb"}


def model_tags(wanted: str, labels: Sequence[str]) -> list[str]:
    """The labels that fit a language best: one, or several if the choice is the user's to make.

    A script that `wanted` states or implies is never traded for another, as `zh-TW` for `zho_Hans`.
    """
    tags = {label: _ALIASES.get(label) or known_tag(label) or label for label in labels}
    wanted = _ALIASES.get(wanted, wanted)
    if exact := [label for label, tag in tags.items() if tag == wanted]:
        # Such as >>pt_BR<< and >>pt_br<<, of which the first is the more frequent.
        return exact[:1]
    if not langcodes.tag_is_valid(wanted):
        return []
    language, script = base_language(wanted), script_tag(wanted)
    valid = {label: tag for label, tag in tags.items() if langcodes.tag_is_valid(tag)}
    own = {
        label: tag
        for label, tag in valid.items()
        if base_language(tag) in (language, _MEMBERS.get(language))
    }
    # As NLLB has Southern Pashto for Pashto. Indonesian, with a code of its own, is not Malay.
    own = own or {
        label: tag
        for label, tag in valid.items()
        if MACROLANGUAGES.get(member := base_language(tag)) == language and len(member) > len("id")
    }
    fitting = {label: tag for label, tag in own.items() if script_tag(tag) == script}
    if not fitting and "-" not in wanted:
        fitting = own
    general = {label: tag for label, tag in fitting.items() if not langcodes.get(tag).territory}
    # Several regions, or members of one group, are left to choose from.
    return list({tag: label for label, tag in reversed((general or fitting).items())}.values())[
        ::-1
    ]
