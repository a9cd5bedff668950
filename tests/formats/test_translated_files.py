"""What `translate` takes, refuses and writes."""

import gzip
import os
import shutil

import openpyxl
import pytest

import manyways
from manyways import InputError, Translator
from manyways.formats.table import TEXT, format_of
from tests.decoders import cipher, rot13
from tests.formats.support import INPUTS, in_memory, through
from tests.support import PAIRS, SHARED_DATA, needs_real_data, run

ODD = "Mi madre busca un xilófono."
STRUCTURED = {
    "a.json": '[\n  {"title": "Hello there"}\n]',
    "a.yml": "page:\n  title: Hello there\n",
    "a.toml": '[page]\ntitle = "Hello there"\n',
    "a.dic": "\\lx walai\n\\ge house\n",
    "a.xml": '<?xml version="1.0"?><page>Hello</page>',
    "a.png": b"\x89PNG\r\n\x1a\n\0\0",
    "a.parquet": (INPUTS / "hf.parquet").read_bytes(),
}


@pytest.fixture(scope="module")
def translator(translator_folder):
    return Translator(translator_folder, threads=1)


@pytest.fixture
def text(tmp_path):
    (tmp_path / "a.txt").write_text(f"{PAIRS[0][0]}\n\n{PAIRS[1][0]} {ODD}\n", encoding="utf-8")
    return tmp_path / "a.txt"


@pytest.mark.parametrize("name", STRUCTURED)
def test_a_structured_file_is_never_taken_for_prose(name):
    for own in (name, "no ending", "renamed.txt"):
        with pytest.raises(InputError, match=r"cannot be translated yet.*--format text"):
            format_of(in_memory(STRUCTURED[name], own))
    assert format_of(in_memory(STRUCTURED[name], name), "text") is TEXT


@pytest.mark.parametrize(
    "prose",
    [
        "Tom: Hello.\nMary: Good day.\n",
        "[1]\nA note.\n",
        "[Music]\n[Laughter]\n",
        "# 1 in sales\n- Wash your hands.\n- Dry them.\n",
        "<b>Hello</b>, {name}.\n",
        "{name} has left.\n",
        "note: it is late\nwe go home\n",
    ],
)
def test_prose_is_not_taken_for_structure(prose):
    assert format_of(in_memory(prose, "a")) is TEXT


@needs_real_data
def test_real_files_are_told_from_prose_by_their_content():
    paths = [path for path in (SHARED_DATA / "formats").rglob("*") if path.is_file()]
    taken = set()
    for path in paths:
        try:
            taken |= (
                {path.parent.name}
                if format_of(in_memory(path.read_bytes(), "a")) is TEXT
                else set()
            )
        except InputError:
            continue
    assert taken == {"udhr"}


def test_a_table_and_a_piped_structure_are_refused(translator, translator_folder, tmp_path):
    with pytest.raises(InputError, match="does not say which column is in 'es'"):
        translator.translate_file(INPUTS / "todo.csv", tmp_path / "out")
    done = run("translate", translator_folder, stdin=STRUCTURED["a.json"].encode())
    assert (done.returncode, done.stdout, "--format text" in done.stderr) == (1, "", True)


def test_wrapped_lines_get_a_hint_and_can_be_joined(translator, tmp_path, capsys):
    translator.translate_file(INPUTS / "wrapped.en.txt", tmp_path / "out")
    assert len((tmp_path / "out").read_bytes().splitlines()) == 3
    assert "--format paragraphs" in capsys.readouterr().err
    wrapped = "one two\nsix well-\nknown\n\n- ten\n  cats\n- dogs\n"
    joined = through(cipher, wrapped, "a.txt", format="paragraphs").decode()
    assert joined == rot13("one two six well-known\n\n- ten cats\n- dogs\n")


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.html", "a.po", "a.srt", "a.csv", "a.json"])
def test_text_is_not_written_under_a_documents_name(translator, text, name):
    with pytest.raises(InputError, match="but hold plain text"):
        translator.translate_file(text, text.with_name(name))
    assert not text.with_name(name).exists()


def test_a_plain_run_ends_with_the_count_of_warnings(translator, text, capsys):
    translator.translate_file(text, text.with_name("out.txt.gz"))
    assert gzip.decompress(text.with_name("out.txt.gz").read_bytes()).startswith(
        PAIRS[0][1].encode()
    )
    count = len(translator.review(ODD).warnings)
    assert capsys.readouterr().err.splitlines()[-1].startswith(f"{count} warning")


@pytest.mark.parametrize("form", ["a.txt", "a.html"])
def test_a_review_sheet_has_the_warnings_and_reads_back_once_corrected(translator, text, form):
    source, review = text.with_name(form), text.with_name("review.xlsx")
    if form == "a.html":
        source.write_text(f"<p>{PAIRS[0][0]}<p><b>{PAIRS[1][0]}</b> {ODD}", encoding="utf-8")
    translator.translate_file(source, review)
    book = openpyxl.load_workbook(review)
    header, first, _, odd = book.active.values
    assert (header, first[:2], first[2] or "") == (("es", "en", "warnings"), PAIRS[0], "")
    assert "xilófono" in odd[2]
    book.active["B4"] = "My mother is looking for a xylophone."
    book.save(review)
    pairs = manyways.read_corpus(review, source_language="es", target_language="en")
    assert list(pairs) == [*PAIRS[:2], (ODD, "My mother is looking for a xylophone.")]


@pytest.mark.parametrize("name", ["model.json", "runtime/model.bin", "vocabulary.model"])
def test_a_models_own_file_is_not_written_over(translator_folder, text, name):
    model = shutil.copytree(translator_folder, text.with_name("model"))
    before, translator = (model / name).read_bytes(), Translator(model, threads=1)
    with pytest.raises(InputError, match="would damage the model"):
        translator.translate_file(text, model / name)
    assert (model / name).read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="it looks at POSIX permissions")
def test_a_translation_is_as_private_as_its_text(translator, text):
    text.chmod(0o600)
    translator.translate_file(text, text.with_name("out.txt"))
    assert text.with_name("out.txt").stat().st_mode & 0o777 == 0o600
