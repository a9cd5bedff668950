"""Translation memories in TMX, of any version and with any number of languages."""

from collections.abc import Iterator

from manyways.formats.inline_codes import plain_text
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xml_files import XML_LANG, child, elements, name_of
from manyways.text.languages import LanguagesSeen


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    seen = LanguagesSeen(options.languages)
    for unit in elements(file, ["tu"]):
        variants = [variant for variant in unit if name_of(variant) == "tuv"]
        labels = [variant.get(XML_LANG) or variant.get("lang") or "" for variant in variants]
        if sides := seen.sides(labels):
            segments = [child(variants[side], "seg") for side in sides]
            source, target = ("" if each is None else plain_text(each) for each in segments)
            yield Row(unit.sourceline, source, target)
        else:
            yield Row(unit.sourceline, "", "", "the unit lacks one of the two languages")
    seen.check(str(file))
