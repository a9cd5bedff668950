"""Coverage-guided fuzzing of every reader: anything but a result or an InputError is a fault.

It needs `pip install atheris`. Fill FOLDER with `python -m fuzz.inputs FOLDER SAMPLE...`, and run
`python -m fuzz.readers FOLDER -max_total_time=600`. libFuzzer's own options work. The first input
that fails at each place is saved as crash-*, and the run goes on.
"""

import contextlib
import logging
import random
import re
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["manyways"], enable_loader_override=False):
    from fuzz.inputs import LANGUAGES, files_of, swapped_case
    from manyways.answers.sets import read_gold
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

ENGINE = engine_with(careless)
PART = re.compile(rb'(?=(<[^<>]*/>|<([\w:-]+)[^<>]*>(?s:.*?)</\2>| [\w:-]+="[^"]*"|(?<=\n).*\n))')
# The engine is far slower than any reader, so it translates only so many units of a document.
MOST_TRANSLATED = 3


@contextlib.contextmanager
def faults_saved(data: bytes) -> Iterator[None]:
    try:
        yield
    except InputError:
        pass
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = next((f for f in reversed(frames) if "manyways" in f.filename), frames[-1])
        saved = Path(f"crash-{Path(place.filename).stem}-{place.lineno}-{type(error).__name__}")
        if not saved.exists():
            saved.write_bytes(data)
            print(f"{saved}:", *traceback.format_exception(error, limit=-4), file=sys.stderr)


def read_pairs(file: TextFile, other: TextFile, found: table.Format) -> None:
    if found.two_files:
        list(found.code.read_two_files((file, other), ReadOptions(LANGUAGES)))
        return
    list(table.read_rows(file, ReadOptions(LANGUAGES)))
    rows = list(table.read_rows(file, ReadOptions(LANGUAGES, use="memory")))
    memory = TranslationMemory()
    memory.update((row.source, row.target) for row in rows)
    for row in rows:
        memory.recall([row.source])


def translate(file: TextFile, existing: TextFile | None, seed: int) -> None:
    def targets(segments: list, in_a_row: bool) -> list[Target]:
        found = swapped_case(segments)
        start = seed % max(len(segments), 1)
        chosen = slice(start, start + MOST_TRANSLATED)
        found[chosen] = map(Target, ENGINE.segments(segments[chosen], in_a_row))
        return found

    target = ("es", "ar")[seed % 2]
    table.open_document(file, LanguagePair("en", target), existing=existing).translated(targets)


def read(data: bytes) -> None:
    file, other = files_of(data)
    found = table.by_ending(file) or table.TEXT
    with faults_saved(data):
        found = table.by_content(file) or found
    has_existing = other.data != file.data and "existing" in found.options
    readers = [
        partial(read_pairs, file, other, found),
        partial(translate, file, other if has_existing else None, len(data)),
    ]
    if found.name in ("text", "table", "json", "dgt", "staple"):
        readers += [
            lambda: list(MODULES["ebible"].read_two_files((file, other), ReadOptions(LANGUAGES))),
            partial(read_gold, [file]),
            partial(reading.tables_in, file, "en"),
            partial(tuples.read_tuples, file),
        ]
    for reader in readers:
        with faults_saved(data):
            reader()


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
