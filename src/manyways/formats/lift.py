"""LIFT dictionaries, as FLEx and WeSay export them: words with their glosses, and examples."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from manyways.errors import InputError, nearest_name
from manyways.formats.fieldwork import sentence_row, swapped, word_rows
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xml_files import Element, elements
from manyways.text.languages import best_matches, known_tag

# Writing systems that hold a transcription or the name of a recording.
_NOT_SPELLING = re.compile(r"(?i)-(?:fonipa|Zxxx|x-.*(?:audio|etic|emic|ipa))")
_FORMS = "lexical-unit/form | citation/form | .//example/form"
_MEANINGS = ".//gloss | .//definition/form | .//example/translation/form"


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    vernaculars, others = Counter[str](), Counter[str]()
    for entry in _entries(file):
        vernaculars.update(form.get("lang", "") for form in entry.xpath(_FORMS))
        others.update(form.get("lang", "") for form in entry.xpath(_MEANINGS))
    source, target = _writing_systems(file, options, vernaculars, others)
    if vernaculars[target] > vernaculars[source]:
        return swapped(_rows(file, target, source, options))
    return _rows(file, source, target, options)


def _entries(file: TextFile) -> Iterator[Element]:
    return (entry for entry in elements(file, ["entry"]) if not entry.get("dateDeleted"))


def _writing_systems(
    file: TextFile, options: ReadOptions, vernaculars: Counter[str], others: Counter[str]
) -> tuple[str, str]:
    labels = [label for label, _ in (vernaculars + others).most_common() if label]
    if options.columns:
        for name in (name for name in options.columns if name not in labels):
            raise InputError(f"{file} has no writing system '{name}'. {nearest_name(name, labels)}")
        return options.columns

    def label_of(language: str) -> str | None:
        usable = [
            label
            for label in labels
            if not _NOT_SPELLING.search(label) or label.casefold() == language.casefold()
        ]
        if found := best_matches(language, usable):
            return usable[found[0]]
        # FLEx gives a language without a code one that starts with qaa.
        private = [label for label in usable if label in vernaculars and label.startswith("qaa")]
        return private[0] if private and not known_tag(language) else None

    languages = options.languages
    source, target = label_of(languages.source), label_of(languages.target)
    if not (source and target) or source == target:
        raise InputError(
            f"{file} has no pairs of '{languages.source}' and '{languages.target}'. It has: "
            f"{', '.join(labels) or 'no entries'}. Choose --from and --to among these, or name "
            "two of them with --columns."
        )
    return source, target


def _texts(forms: Iterable[Element], label: str) -> list[str]:
    """The texts in one writing system. Early versions of LIFT have no `text` element."""
    own = (form for form in forms if form.get("lang") == label)
    texts = (form.xpath("string(text)") or form.text or "" for form in own)
    return [str(text).strip() for text in texts if text.strip()]


def _rows(file: TextFile, first: str, second: str, options: ReadOptions) -> Iterator[Row]:
    for entry in _entries(file):
        headwords = _texts(
            [*entry.findall("citation/form"), *entry.findall("lexical-unit/form")], first
        )
        # FLEx leaves an affix's hyphen out, and gives its kind instead.
        is_affix = entry.xpath("trait[@name='morph-type'][contains(@value, 'fix')]")
        for sense in entry.iter("sense", "subsense"):
            glosses, definitions = sense.findall("gloss"), sense.findall("definition/form")
            word = next(iter(headwords or _texts(glosses, first)), "")
            yield from word_rows(
                sense.sourceline,
                f"-{word}" if is_affix else word,
                _texts(glosses, second),
                _texts(definitions, second),
                options,
            )
            for example in sense.findall("example") if options.use != "glossary" else ():
                forms = example.findall("form") + [
                    form
                    for translation in example.findall("translation")
                    if not re.search("(?i)literal|back", translation.get("type", ""))
                    for form in translation.findall("form")
                ]
                text, translation = (next(iter(_texts(forms, own)), "") for own in (first, second))
                yield sentence_row(example.sourceline, text, translation)
