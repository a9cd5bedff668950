from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from tests.decoders import engine_with


def in_memory(content, name):
    data = content.encode() if isinstance(content, str) else content
    return TextFile(None, shown_as=name, data=data)


def through(rewrite, content, name, target="fr"):
    """A document, translated from English."""
    document = open_document(in_memory(content, name), LanguagePair("en", target))
    engine = engine_with(rewrite)
    return document.translated(lambda *asked: list(map(Target, engine.segments(*asked))))
