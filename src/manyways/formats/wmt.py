"""WMT's test sets in XML, with sources and references in one file."""

from collections.abc import Iterator

from manyways.formats.language_labels import LanguagesSeen, labels_in_xml
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xml_files import Element, elements, name_of


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    seen = LanguagesSeen(options.languages, labels_in_xml(file))
    for number, document in enumerate(elements(file, ["doc"])):
        sources = [side for side in document if name_of(side) == "src"]
        references = [side for side in document if name_of(side) == "ref"]
        for source in sources:
            if not references:
                yield Row(source.sourceline, "", "", "the document has no reference")
            for version, reference in enumerate(references):
                if sides := seen.sides([source.get("lang"), reference.get("lang")]):
                    translations = {
                        each.get("id"): _text(each) for each in reference.iter("{*}seg")
                    }
                    for segment in source.iter("{*}seg"):
                        texts = _text(segment), translations.get(segment.get("id"), "")
                        pair, name = (texts[sides[0]], texts[sides[1]]), f"{number} {version}"
                        yield Row(segment.sourceline, *pair, document=name)
    seen.check(str(file))


def _text(segment: Element) -> str:
    return "".join(segment.itertext())
