"""Every real sample but the apps' catalogues gives pairs or is translated, as its kind allows."""

import re

import polib
import pysubs2
import pytest
from lxml import etree

from manyways import read_corpus
from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.table import TEXT, by_content, open_document
from manyways.text.languages import LanguagePair
from tests.decoders import backwards, careless, cipher
from tests.formats.support import through
from tests.formats.test_bibles import structure as usfm_structure
from tests.formats.test_markdown_files import structure as markdown_structure
from tests.support import SHARED_DATA, needs_real_data

pytestmark = needs_real_data

FOLDER = SHARED_DATA / "formats"
APPS = "android apple arb fluent i18next properties qt webextension yaml"
NAMES = [
    path.relative_to(FOLDER).as_posix()
    for path in sorted(FOLDER.rglob("*"))
    if path.is_file() and path.relative_to(FOLDER).parts[0] not in APPS.split()
]
# The language beside English, the least number of pairs, and any partner.
PAIRS = {
    "elan/turkish.eaf": ("tr", 9),
    "lift/Resembli.lift": ("ags", 400),
    "toolbox/rotokas.dic": ("roo", 1900),
    "toolbox/cricket_and_grasshopper.txt": ("roo", 38),
    "usfm/en/57TITBSB.usfm": ("hu", 46, "usfm/hu/57-TIT.usfm"),
    "usfm/hu/57-TIT.usfm": ("hu", 46, "usfm/en/57TITBSB.usfm"),
    "usfm/id/57-TIT.usfm": ("id", 43, "usfm/en/57TITBSB.usfm"),
    "tmx/tico19-all.en-sw.tmx.zip": ("sw", 3000),
    "tmx/opus-GlobalVoices-en-id.first300.tmx": ("id", 300),
    "tmx/lisa-ImportTest1F.tmx": ("en-GB", 1),
    "tmx/omegat-test-level2.tmx": ("be", 1),
    "tmx/omegat-test-match-stat-en-ca.tmx": ("ca", 100),
    "tmx/omegat-test-match-stat-en-ca11.tmx": ("ca", 100),
    "wmt/sample-src-ref.xml": ("ha", 900),
    "wmt/newstest2019-ende-src.en.sgm": ("de", 75),
    "wmt/newstest2019-ende-ref.de.sgm": ("de", 75),
}
KINDS = {name: by_content(TextFile(FOLDER / name)) or TEXT for name in NAMES}


def subtitle_structure(content):
    return [(own.start, own.end, own.style) for own in pysubs2.SSAFile.from_string(content)]


# What each format's own parser finds in a file, which a translation must not change.
STRUCTURES = {
    "usfm": usfm_structure,
    "markdown": lambda page: markdown_structure(page.split("---\n", 2)[2]),
    "ass": subtitle_structure,
    "srt": subtitle_structure,
    "po": lambda content: sorted((own.msgctxt or "", own.msgid) for own in polib.pofile(content)),
    "xliff": lambda content: [
        "".join(source.itertext())
        for source in etree.fromstring(content.encode()).iter("{*}source")
    ],
    "sgml": lambda content: re.findall("<(?:seg|doc) [^>]*>", content),
    "text": lambda content: [bool(line.strip()) for line in content.splitlines()],
}


def decoded(name):
    content = (FOLDER / name).read_bytes()
    return content.decode(
        "utf-16" if "utf-16" in name else "latin9" if "8859" in name else "utf-8-sig"
    )


@pytest.mark.parametrize("name", [n for n in NAMES if n in PAIRS or not KINDS[n].document])
def test_each_file_of_pairs_gives_them(name):
    language, least, *partner = PAIRS.get(name, ("fr", 1))
    files = [FOLDER / own for own in (name, *partner)]
    assert len(read_corpus(files, source_language="en", target_language=language)) >= least


@pytest.mark.parametrize("name", [name for name in NAMES if KINDS[name].document])
def test_each_document_is_translated_and_comes_back_from_an_echo(name):
    content, structure = (FOLDER / name).read_bytes(), STRUCTURES[KINDS[name].name]
    document = open_document(TextFile(FOLDER / name), LanguagePair("en", "fr"))
    has_work = any(unit.is_open for unit in document.units)
    has_words = any(unit.is_open and unit.text for unit in document.units)
    for rewrite in (backwards, careless):
        written = through(rewrite, content, name).decode("utf-8-sig")
        assert structure(written) == structure(decoded(name))
    same = document.translated(lambda segments, _: list(map(Target, segments)))
    assert (through(cipher, content, name) != same) == has_words
    # A bilingual file gains targets, and UTF-16 becomes UTF-8.
    if "utf-16" in name:
        assert same.decode("utf-8-sig") == decoded(name)
    elif not (document.is_bilingual and has_work) and KINDS[name].name != "po":
        assert same == content
