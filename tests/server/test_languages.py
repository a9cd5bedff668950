import shutil

import pytest

from manyways import InputError
from manyways.models.hub import open_model
from tests.server.conftest import ASKED, ENGLISH, SPANISH, connected, relabelled
from tests.support import UNSEEN, run, serving, write_pairs

FRENCH = "Nous avons passé toute la journée à chercher les clés de la voiture."
AUTO = {"source": "auto", "target": "en"}


@pytest.fixture(scope="module")
def alone(translator_folder):
    with serving(translator_folder) as (_, url), connected(url) as client:
        yield client


def test_one_model_still_detects_and_leaves_its_target_language_alone(alone):
    english = "Where is the nearest railway station, please?"
    reply = alone.post("translate", json=AUTO | {"q": [SPANISH, english, FRENCH]}).json()
    assert reply["translatedText"] == [ENGLISH, english, FRENCH]
    assert [each["language"] for each in reply["detectedLanguage"]] == ["es", "en", "fr"]
    assert "seems to be in French" in reply["warnings"][2][0]["text"]
    refusal = alone.post("translate", json=AUTO | {"q": FRENCH})
    assert (refusal.status_code, "in French" in refusal.json()["error"]) == (400, True)
    ranked = alone.post("detect", json={"q": FRENCH}).json()
    assert (ranked[0]["language"], len(ranked)) == ("fr", 3)
    assert alone.post("detect", json={"q": "12"}).json()[0]["confidence"] < 50


def test_documents_are_detected_by_their_words(alone):
    def page(text):
        return f'<div class="main content wrapper" title=""><span lang="">{text}</span></div>'

    reply = alone.post("translate", json=AUTO | {"q": page(SPANISH), "format": "html"}).json()
    assert ENGLISH in reply["translatedText"]
    for text in (SPANISH, ENGLISH):
        reply = alone.post("translate_file", data=AUTO, files={"file": ("a.txt", f"{text}\n")})
        assert alone.get(reply.json()["translatedFileUrl"]).text == f"{ENGLISH}\n"
    assert "in the target language already" in reply.json()["notices"][0]


@pytest.mark.parametrize("has_pairs", [True, False])
def test_a_language_that_py3langid_lacks_is_learnt_from_its_model(
    translator_folder, tmp_path, has_pairs
):
    model = relabelled(translator_folder, tmp_path / "model", "cbk", "en")
    if not has_pairs:
        shutil.rmtree(model / "pairs")
    with serving(model) as (_, url), connected(url) as client:
        for texts, language in zip(zip(*UNSEEN, strict=True), ("cbk", "en"), strict=True):
            detected = client.post("translate", json=AUTO | {"q": texts}).json()["detectedLanguage"]
            assert sum(each["language"] == language for each in detected) >= 90


def test_traditional_chinese_is_never_served_as_simplified(translator_folder, tmp_path):
    with (
        serving(relabelled(translator_folder, tmp_path / "model", "es", "zh")) as (_, url),
        connected(url) as client,
    ):
        asked = (ASKED | {"target": target} for target in ("zh-Hans", "zh-CN", "zh-TW", "zt"))
        statuses = [client.post("translate", json=each).status_code for each in asked]
    assert statuses == [200, 200, 400, 400]


def test_a_model_is_not_opened_for_another_script(translator_folder, tmp_path):
    model = relabelled(translator_folder, tmp_path / "model", "sr", "zh")
    assert open_model(model, "sr-Latn", "zh-CN").path == model
    with pytest.raises(InputError, match="not sr into zh-TW"):
        open_model(model, target_language="zh-TW")


def test_weblates_requests_succeed_and_its_placeholders_come_back(alone):
    def weblate(texts, source, target):
        fields = {"api_key": "", "q": texts, "source": source, "target": target}
        return alone.post("translate", json=fields)

    assert [language["code"] for language in alone.get("languages").json()] == ["es", "en"]
    assert weblate(["test"], "en", "de").json()["translatedText"] == ["test"]
    assert weblate(["Hello"], "en", "de").status_code == 400
    texts = [f"[X0X] {source[:-1]} [X{len(source)}X]." for source, _ in UNSEEN]
    translations = weblate(texts, "es", "en").json()["translatedText"]
    for (source, _), translation in zip(UNSEEN, translations, strict=True):
        assert translation.count("[X0X]") == translation.count(f"[X{len(source)}X]") == 1


def test_a_memory_is_read_once_for_both_directions(translator_folder, reverse_folder, tmp_path):
    pairs = [("once", "eleven"), ("pan", "bread"), ("sartén", "pan")]
    bare = write_pairs(tmp_path / "bare.tsv", pairs)
    headed = write_pairs(tmp_path / "headed.tsv", [("es", "en"), *pairs])
    models = reverse_folder, translator_folder
    refused = run("serve", *models, "--memory", bare, "--port", 0, timeout=60)
    assert (refused.returncode, "header" in refused.stderr) == (1, True)
    with serving(*models, "--memory", headed) as (_, url), connected(url) as client:
        for source, target, translation in (("es", "en", "bread"), ("en", "es", "sartén")):
            reply = client.post("translate", json={"q": "pan", "source": source, "target": target})
            assert reply.json() == {"translatedText": translation, "fromMemory": True}
