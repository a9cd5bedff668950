import gzip
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError
from manyways.formats import lines
from manyways.formats.lines import TextFile, clean

LINES = ["Café à côté", "می\u200cخواهم 5 m²", "日本語"]
TEXT = "\n".join(LINES) + "\n"


def read(tmp_path, content, encoding=None):
    (tmp_path / "text").write_bytes(content)
    return [clean(line) for line in TextFile(tmp_path / "text", encoding)]


@pytest.mark.parametrize("chunk_bytes", [5, 1 << 16])
@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.rstrip().encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        TEXT.encode("utf-32"),
        gzip.compress(TEXT.encode("utf-16")),
        unicodedata.normalize("NFD", TEXT).encode(),
    ],
    ids=range(10),
)
def test_every_way_to_save_a_file_gives_the_same_lines(tmp_path, monkeypatch, content, chunk_bytes):
    monkeypatch.setattr(lines, "CHUNK_BYTES", chunk_bytes)
    assert read(tmp_path, content) == LINES


@pytest.mark.parametrize("inside", ["\u2028", "\u2029", "\x85", "\f", "\v", "\r", "\t", "\x1c"])
def test_a_break_inside_a_line_becomes_a_space(tmp_path, inside):
    assert read(tmp_path, f"one{inside}two\nthree\n".encode()) == ["one two", "three"]


def test_a_legacy_encoding_is_refused_with_its_line_and_the_remedy(tmp_path):
    content = "plain\nplain\nCafé\n".encode("cp1252")
    with pytest.raises(InputError, match=r"text, line 3: .*--encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, "windows-1252")[2] == "Café"


def test_a_byte_order_mark_wins_over_a_named_encoding(tmp_path):
    assert read(tmp_path, TEXT.encode("utf-8-sig"), "windows-1252") == LINES


def test_utf16_without_a_mark_needs_its_name(tmp_path):
    content = b"".join(line.encode("utf-16-le") for line in ("one\n", "two\n"))
    with pytest.raises(InputError, match="--encoding utf-16-le"):
        read(tmp_path, content)
    assert read(tmp_path, content, "utf-16-le") == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (gzip.compress(TEXT.encode() * 99)[:-12], None, "damaged gzip"),
        (b"PK\x03\x04rest", None, "zip archive"),
        (b"some text\nand a \x00 byte\n", None, "line 2: .*NUL"),
        (b"text", "klingon", "not a known encoding"),
        (b"text", "base64", "not a known encoding"),
        (b"short\n" + b"long " * 30, None, "line 2: longer than the limit"),
    ],
)
def test_unreadable_files_are_refused(tmp_path, monkeypatch, content, encoding, message):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, encoding)


def test_a_long_file_with_only_carriage_returns_is_read_by_them(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 100)
    monkeypatch.setattr(lines, "CHUNK_BYTES", 16)
    assert read(tmp_path, b"a line\r" * 50) == ["a line"] * 50


@given(st.text())
def test_cleaning_gives_one_line_and_is_final(text):
    assert len(clean(text).splitlines()) <= 1
    assert clean(clean(text)) == clean(text)


def test_terminal_colours_are_not_text():
    assert clean("\x1b[1;32mgreen\x1b[0m tea") == "green tea"
