"""Translation memories in TMX, of any version and with any number of languages."""

from collections.abc import Iterator

from manyways.formats.inline_codes import plain_text
from manyways.formats.language_labels import LanguagesSeen, labels_in_xml
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xml_files import XML_LANG, child, elements, name_of


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    seen, as_tags = LanguagesSeen(options.languages, labels_in_xml(file)), options.use == "memory"
    for unit in elements(file, ["tu"]):
        variants = [variant for variant in unit if name_of(variant) == "tuv"]
        labels = [variant.get(XML_LANG) or variant.get("lang") or "" for variant in variants]
        if sides := seen.sides(labels):
            own = [variants[side] for side in sides]
            source, target = (plain_text(child(each, "seg"), as_tags) for each in own)
            dates = (
                each.get("changedate") or each.get("creationdate", "") for each in (unit, *own)
            )
            yield Row(unit.sourceline, source, target, date=max(dates))
        else:
            yield Row(unit.sourceline, "", "", "the unit lacks one of the two languages")
    seen.check(str(file))
