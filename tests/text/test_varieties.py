import pytest

from manyways.text.varieties import argos_code, closest_variety


@pytest.mark.parametrize(
    ("label", "served", "chosen"),
    [
        ("zh-TW", ["zh", "zh-Hant"], "zh-Hant"),
        ("zh_HK", ["zh", "zh-TW"], "zh-TW"),
        ("zt", ["zh", "zh-Hant"], "zh-Hant"),
        ("zh-CN", ["zh-Hant", "zh"], "zh"),
        ("zh", ["zh-TW", "zh-CN"], "zh-CN"),
        ("zh-TW", ["zh", "en"], None),
        ("zh-Hans", ["zh-Hant"], None),
        ("sr-Latn", ["sr"], None),
        ("sr", ["sr-Latn"], "sr-Latn"),
        ("pa-Arab", ["pa"], None),
        ("pb", ["pt-PT", "pt-BR"], "pt-BR"),
        ("pt-AO", ["pt-BR", "pt-PT"], "pt-PT"),
        ("es-MX", ["en", "es"], "es"),
        ("tl", ["fil"], "fil"),
        ("English", ["es", "en"], "en"),
        ("Valley Speech", ["en", "valley-speech"], "valley-speech"),
        ("kadazan", ["en", "Kadazan"], "Kadazan"),
        ("dtp", ["en", "Kadazan"], "Kadazan"),
        ("valley speech", ["en", "Valley-Speech"], "Valley-Speech"),
        ("cy", ["en", "valley-speech"], None),
        ("a/b", ["en"], None),
        ("", ["en"], None),
    ],
)
def test_a_request_gets_the_closest_variety_in_its_own_script(label, served, chosen):
    assert closest_variety(label, served) == chosen


def test_argos_has_codes_of_its_own():
    tags = ["pt-BR", "pt", "zh-Hant", "zh-TW", "zh-CN", "sr-Latn", "fil"]
    assert list(map(argos_code, tags)) == ["pb", "pt", "zt", "zt", "zh", "sr-latn", "tl"]
