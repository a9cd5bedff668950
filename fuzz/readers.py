"""Coverage-guided fuzzing of every reader: anything but a result or an InputError is a fault.

It needs `pip install atheris`. Run `python -m fuzz.readers FOLDER -max_total_time=600`, with
sample files in FOLDER. libFuzzer's own options work, and a failing input is saved as crash-*.
"""

import contextlib
import io
import logging
import random
import re
import sys
import zipfile

import atheris

with atheris.instrument_imports(include=["manyways"], enable_loader_override=False):
    from manyways.answers.sets import read_sets
    from manyways.errors import InputError
    from manyways.formats import table
    from manyways.formats.document import Target
    from manyways.formats.lines import TextFile
    from manyways.formats.rows import ReadOptions
    from manyways.summaries import reading, tuples
    from manyways.text.languages import LanguagePair
    from manyways.translation.memory import TranslationMemory
    from tests.decoders import careless, engine_with

    # A format's module is instrumented only if it is loaded here.
    MODULES = {each.name: each.code for each in table.FORMATS if each.module}

LANGUAGES = LanguagePair("en", "es")
ENGINE = engine_with(careless)
PART = re.compile(rb'(?=(<[^<>]*/>|<([\w:-]+)[^<>]*>(?s:.*?)</\2>| [\w:-]+="[^"]*"|(?<=\n).*\n))')
WORD_TYPES = '<Types><Override PartName="/word/d.xml" ContentType="word.main+xml"/></Types>'


def in_word_file(part: bytes) -> bytes:
    """A mutated archive fails its checksums, so Word's XML is fuzzed before it is packed."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", WORD_TYPES)
        archive.writestr("word/d.xml", part)
    return content.getvalue()


def read(data: bytes) -> None:
    file = TextFile(
        None, shown_as="input", data=in_word_file(data) if b"<w:" in data[:99] else data
    )
    with contextlib.suppress(InputError):
        if b"<srcset" in data[:99]:
            list(MODULES["sgml"].read_two_files((file, file), ReadOptions(LANGUAGES)))
        rows = list(table.read_rows(file, ReadOptions(LANGUAGES, use="memory")))
        memory = TranslationMemory()
        memory.update((row.source, row.target) for row in rows)
        for row in rows:
            memory.recall([row.source])
        list(table.read_rows(file, ReadOptions(LANGUAGES)))
    with contextlib.suppress(InputError):
        read_sets([file])
    with contextlib.suppress(InputError):
        reading.tables_in(file, "en")
    with contextlib.suppress(InputError):
        tuples.read_tuples(file)
    with contextlib.suppress(InputError):
        document = table.open_document(file, LanguagePair("en", "ar"))
        document.translated(lambda *asked: list(map(Target, ENGINE.segments(*asked))))


def mutate(data: bytes, most_bytes: int, seed: int) -> bytes:
    """Changed bytes seldom leave XML well-formed, so whole elements and attributes move too."""
    chance, parts = random.Random(seed), list(PART.finditer(data))
    if len(parts) < 2 or chance.random() < 0.4:
        return atheris.Mutate(data, most_bytes)
    place, other = chance.sample(parts, 2)
    new = chance.choice([b"", other[1], other[1] + place[1], place[1] * 2])
    return (data[: place.start(1)] + new + data[place.end(1) :])[:most_bytes]


logging.getLogger("manyways").setLevel(logging.ERROR)
atheris.Setup(sys.argv, read, custom_mutator=mutate)
atheris.Fuzz()
