import pytest

from manyways import InputError
from manyways.text.languages import LanguagePair, best_matches, language_tag
from manyways.text.model_tags import model_tags

NLLB = [
    *("pbt_Arab", "quy_Latn", "fuv_Latn", "nob_Latn", "nno_Latn", "srp_Cyrl", "pan_Guru"),
    *("zho_Hans", "zho_Hant", "ind_Latn", "arb_Arab", "arb_Latn", "ary_Arab"),
]


@pytest.mark.parametrize("label", ["sr,cs", "sr, cs", "sr cs", "sr+cs", "Serbian and Czech"])
def test_several_languages_are_refused(label):
    with pytest.raises(InputError, match="not one language"):
        language_tag(label)


def test_a_name_without_a_code_keeps_its_spelling_and_answers_to_its_code():
    assert language_tag("Kadazan") == "Kadazan"
    assert best_matches(language_tag("kzj"), ["en", "Kadazan"]) == [1]
    assert best_matches("Kadazan", ["en", "kzj"]) == [1]
    assert LanguagePair("en", "kadazan") == LanguagePair.of("en", "Kadazan")
    assert best_matches(language_tag("kzj"), ["Central", "notes"]) == []


def test_a_name_that_is_also_a_code_is_told_by_its_capital():
    assert [language_tag(label) for label in ("Ga", "ga", "GA", "En")] == ["gaa", "ga", "ga", "en"]


@pytest.mark.parametrize(
    ("wanted", "labels", "expected"),
    [
        *(("ps", NLLB, ["pbt_Arab"]), ("qu", NLLB, ["quy_Latn"]), ("ff", NLLB, ["fuv_Latn"])),
        *(("no", NLLB, ["nob_Latn"]), ("ar", NLLB, ["arb_Arab"]), ("ms", NLLB, [])),
        *(("sr", NLLB, ["srp_Cyrl"]), ("sr-Latn", NLLB, []), ("pa-Arab", NLLB, [])),
        *(("zh", NLLB, ["zho_Hans"]), ("zh-TW", NLLB, ["zho_Hant"])),
        *(("pt-BR", ["por", "pob"], ["pob"]), ("pt-PT", ["por", "pob"], ["por"])),
        ("pt-BR", ["pt_BR", "pt_br", "pt"], ["pt_BR"]),
        ("pt", ["pt_BR", "pt_br", "pt_PT"], ["pt_BR", "pt_PT"]),
    ],
)
def test_a_models_tag_has_the_right_variety_and_script(wanted, labels, expected):
    assert model_tags(language_tag(wanted), labels) == expected
