import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import ctranslate2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, Translator, score
from manyways.formats.lines import clean
from manyways.models.folder import ModelFolder
from manyways.translation.engine import Engine
from manyways.translation.runtime import DECODE_REPEATS, Hypothesis, RuntimeDecoder
from tests.support import UNSEEN, train_micro, write_pairs

SOURCES, REFERENCES = (list(side) for side in zip(*UNSEEN, strict=True))


@pytest.fixture(scope="module")
def translator(translator_folder):
    return Translator(translator_folder)


@pytest.fixture(scope="module")
def folder(translator_folder):
    return ModelFolder.open(translator_folder)


def test_unseen_sentences_come_out_right_and_in_order(translator):
    assert score(REFERENCES, translator.translate(SOURCES)).systems[0].bleu > 85


def test_a_repeated_sentence_is_decoded_once_unless_it_is_timed(translator_folder, monkeypatch):
    decoded, start = [], RuntimeDecoder._start
    monkeypatch.setattr(
        RuntimeDecoder, "_start", lambda self, batch: decoded.extend(batch) or start(self, batch)
    )
    once = Translator(translator_folder).translate(SOURCES[:3] * 4)
    assert len(decoded) == 3
    monkeypatch.setenv(DECODE_REPEATS, "1")
    assert Translator(translator_folder).translate(SOURCES[:3] * 4) == once
    assert len(decoded) == 3 + 12


def test_blank_lines_and_lines_without_letters_pass_through(translator):
    one = translator.translate(SOURCES[0])
    lines = ["", SOURCES[0], "  ", "12:30 – 14:00", "🙂 ..."]
    assert translator.translate(lines) == ["", one, "", "12:30 – 14:00", "🙂 ..."]
    assert translator.translate(f"{SOURCES[0]}\n\n{SOURCES[0]}\n") == f"{one}\n\n{one}\n"


def test_several_sentences_on_a_line_are_each_translated(translator):
    assert translator.translate(" ".join(SOURCES[:5])) == " ".join(
        translator.translate(SOURCES[:5])
    )


@given(st.lists(st.text().map(lambda text: text.replace("\n", "")), max_size=4))
def test_any_lines_give_as_many_clean_lines(translator, lines):
    for line, translation in zip(lines, translator.translate(lines), strict=True):
        assert len(translation.splitlines()) == bool(clean(line))
        assert "<unk>" not in translation
        assert "\ufffd" not in translation or "\ufffd" in line


@pytest.mark.parametrize(
    "line", ["la casa " * 3000, "sí, no, " * 900, "語" * 3000, "x" * 3000], ids=len
)
def test_nothing_of_a_long_line_is_cut_off(folder, line):
    check_parts_fit_and_keep_all_text(folder, line)


@given(st.text("ab .,?語\u0301", min_size=1, max_size=300).map(clean))
def test_nothing_of_any_line_is_cut_off(folder, line):
    check_parts_fit_and_keep_all_text(folder, line)


def check_parts_fit_and_keep_all_text(folder, line):
    def echo(requests):
        assert all(len(each.source) <= folder.manifest.lengths.longest_source for each in requests)
        return lambda: [[Hypothesis(request.source)] for request in requests]

    assert Engine(folder, echo).texts([line])[0].replace(" ", "") == line.replace(" ", "")


def test_one_word_never_becomes_a_dozen_on_a_weak_model(small_corpus, tmp_path):
    weak = Translator(train_micro(small_corpus, tmp_path / "weak").model)
    words = ["hola", "otorrinolaringología", "Ж" * 12]
    translations = weak.translate([*words, " ".join(SOURCES[:9]).replace(".", "")])
    assert all(1 <= len(translation.split()) <= 6 for translation in translations[:3])


def test_a_stream_is_lazy(translator):
    endless = translator.stream(cycle(SOURCES[:2]), window=2)
    assert list(islice(endless, 4)) == translator.translate(SOURCES[:2]) * 2


def test_threads_can_share_a_translator(translator):
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(translator.translate, SOURCES[:20]))
    assert together == [translator.translate(source) for source in SOURCES[:20]]


def test_languages_are_checked_against_the_model(translator_folder):
    assert Translator(translator_folder, source_language="Spanish").target_language == "en"
    with pytest.raises(InputError, match="turns es into en, not en into es"):
        Translator(translator_folder, source_language="en", target_language="es")


@pytest.mark.parametrize("missing", [None, float("nan"), 5, ["a"]])
def test_a_text_or_term_that_is_no_string_is_named(translator, translator_folder, missing):
    with pytest.raises(InputError, match=r"Text 2 is .*not a string"):
        translator.translate(["Hola.", missing])
    with pytest.raises(InputError, match=r"entry \('mapa', "):
        Translator(translator_folder, glossary={"mapa": missing})


def test_a_gpu_that_cannot_translate_is_left_for_the_cpu(translator_folder, monkeypatch, caplog):
    real = ctranslate2.Translator

    class WithoutLibraries:
        def translate_batch(self, *_, **__):
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    def load(path, device="cpu", **options):
        return WithoutLibraries() if device == "cuda" else real(path, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: {"float16"})
    monkeypatch.setattr(ctranslate2, "Translator", load)
    expected = Translator(translator_folder).translate(SOURCES[0])
    assert Translator(translator_folder, device="auto").translate(SOURCES[0]) == expected
    assert "libcublas" in caplog.text
    with pytest.raises(InputError, match=r"libcublas.*--device cpu"):
        Translator(translator_folder, device="cuda")


def test_a_memory_for_the_reverse_direction_needs_a_header(
    translator_folder, reverse_folder, tmp_path
):
    both = ModelFolder(shutil.copytree(translator_folder, tmp_path / "both"))
    shutil.copytree(reverse_folder, both.reverse_folder)
    both.add_part("reverse")
    memory = write_pairs(tmp_path / "memory.tsv", [("pan", "bread"), ("sartén", "pan")])
    assert Translator(both.path, memory=memory).translate("pan") == "bread"
    with pytest.raises(InputError, match="header"):
        Translator(both.path, source_language="en", memory=memory)
