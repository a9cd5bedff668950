"""The plural forms that Qt gives a language, which are not always CLDR's."""

import gettext
from functools import lru_cache

from manyways.formats.plurals import PluralForm, cldr_forms, plural_forms

# The languages whose forms differ from CLDR's for whole numbers, in count or in order.
_RULES = {
    "0": "fa hu om tr tt",
    "n != 1": "he iw km kw lo ms_XX",
    "n == 1 ? 0 : n == 2 ? 1 : 2": "dv ga gv ik iu mi sa se sm",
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
