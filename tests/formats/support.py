from pathlib import Path

from manyways.formats.lines import TextFile
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from manyways.translation.engine import TranslatorInput
from manyways.translation.files import target_of
from tests.decoders import engine_with

# Model-written files, each of which was once misread or damaged.
INPUTS = Path(__file__).parent / "inputs"


def in_memory(content, name):
    data = content.encode() if isinstance(content, str) else content
    return TextFile(None, shown_as=name, data=data)


def translating(engine):
    def translate(segments, in_a_row):
        inputs = [TranslatorInput(segment, follows=in_a_row) for segment in segments]
        return list(map(target_of, engine.start(inputs)()))

    return translate


def through(rewrite, content, name, target="fr", source="en", format=None):
    """A document, translated by a decoder of `tests.decoders`."""
    document = open_document(in_memory(content, name), LanguagePair(source, target), format)
    return document.translated(translating(engine_with(rewrite)))
