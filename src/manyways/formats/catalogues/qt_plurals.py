"""The plural forms that Qt gives a language, which are not always CLDR's."""

import gettext
from functools import lru_cache

from manyways.formats.plurals import PluralForm, cldr_forms, plural_forms

# The languages whose forms differ from CLDR's in count or order, as Qt 6.4's lconvert shows.
_RULES = {
    "0": "bi fa fj hu na om tr vi",
    "n != 1": "he km kw lo to wo",
    "n > 1": "br fil tl",
    "n == 1 ? 0 : n == 2 ? 1 : 2": "dv ga gv ik mi sa sm",
    "n == 0 ? 0 : n == 1 ? 1 : n <= 5 ? 2 : n == 6 ? 3 : 4": "cy",
    "n % 10 == 1 && n % 100 != 11 ? 0 : n != 0 ? 1 : 2": "lv",
    "n % 10 == 1 ? 0 : n % 10 == 2 ? 1 : 2": "mk",
    "n == 1 ? 0 : n == 0 || (n % 100 >= 1 && n % 100 <= 10) ? 1 : n % 100 >= 11 && n % 100 <= 19 ? 2 : 3": "mt",  # noqa: E501
}


@lru_cache
def numerus_forms(language: str) -> list[PluralForm]:
    """A language's forms in their order. One that is not known has English's."""
    tag = language.replace("_", "-")
    base = tag.partition("-")[0]
    if rule := next((rule for rule, own in _RULES.items() if base in own.split()), None):
        return [form for _, form in sorted(plural_forms(gettext.c2py(rule)).items())]
    forms = cldr_forms(tag) or cldr_forms("en") or {}
    return [form for form in forms.values() if not form.is_rare]
