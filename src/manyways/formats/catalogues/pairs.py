"""Two catalogues as a corpus: their messages, paired by key."""

from collections.abc import Iterator

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.tree import Node
from manyways.formats.document import Unit
from manyways.formats.language_labels import LanguagesSeen
from manyways.formats.lines import TextFile
from manyways.formats.messages import have_same_fields, without_accelerators
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.variants import Message
from manyways.text.spans import joined, with_codes

NO_TRANSLATION = "the message has no translation"
_MOST_SHARED_WORDS = 2


def variant_texts(catalogue: Catalogue, node: Node) -> dict[frozenset[tuple[str, str]], str]:
    """The text of each of a message's variants, by what selects it. A malformed one has none."""
    try:
        message = Message(catalogue.parts(node), Unit([]), None)
    except (ValueError, RecursionError):
        return {}
    return {selectors: joined(unit.source) for unit, selectors in message.units.items()}


def message_row(line: int, source: str, target: str) -> Row:
    """A pair, unless the target is a sentence that a tool copied where none was translated."""
    words = sum(len(part.split()) for part in with_codes(source) if isinstance(part, str))
    is_copy = source == target and words > _MOST_SHARED_WORDS
    return Row(line, source, target, NO_TRANSLATION if is_copy or not target else None)


def read_keyed_pairs(
    kind: type[Catalogue], files: tuple[TextFile, TextFile], options: ReadOptions
) -> Iterator[Row]:
    """The pairs of a source and a target. They change places if they state the other order."""
    catalogues = [kind.read(file, options.languages) for file in files]
    seen = LanguagesSeen(options.languages)
    sides = seen.sides([each.label and each.label.language for each in catalogues])
    seen.assumed.clear()
    seen.check(f"{files[0]} with {files[1]}")
    source, target = (catalogues[side] for side in sides or (0, 1))
    for path, node in source.root.walk():
        if not node.text or source.is_locked(node) or source.root.find(path)[0] is not node:
            continue
        line, (twin, is_exact) = source.source.line_at(node.start), target.root.find(path)
        if twin and twin.text and is_exact:
            if not target.is_locked(twin):
                yield from _rows(line, (source, node), (target, twin), options)
        elif twin:
            yield Row(line, "", "", "the translation has another shape, such as a longer list")
        elif not node.form or node.form.category == "other":
            yield Row(line, "", "", NO_TRANSLATION)


def _rows(
    line: int, source: tuple[Catalogue, Node], target: tuple[Catalogue, Node], options: ReadOptions
) -> Iterator[Row]:
    sources, targets = variant_texts(*source), variant_texts(*target)
    if not (sources and targets):
        yield Row(line, "", "", "the message's plural or select syntax is malformed")
    for selectors in (each for each in sources if each in targets):
        pair = sources[selectors], targets[selectors]
        if source[0].accelerators and options.use != "memory":
            pair = without_accelerators(*pair, source[0].accelerators)
        # Where 21 has the singular's form, `One file` is translated with a field for the number.
        if (selectors or source[1].form) and not have_same_fields(*pair):
            yield Row(line, "", "", "the two variants have different fields")
        else:
            yield message_row(line, *pair)
