"""Text in one language, a sentence on each line."""

from collections.abc import Iterator, Sequence

from manyways.corpus.pairs import Texts
from manyways.corpus.reading import JOINED_VERSE
from manyways.corpus.report import MAX_SIDE_CHARACTERS, Findings
from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.progress import counted, log


def read_monolingual(names: Sequence[str], encoding: str | None) -> Texts:
    """The sentences of some files. What was left out is logged."""
    files = (TextFile.named(name, encoding) for name in names)
    return Texts.of(sentence for file in files for sentence in _sentences(file))


def _sentences(file: TextFile) -> Iterator[str]:
    findings, kept, tabbed = Findings(), 0, 0
    for number, line in enumerate(file, 1):
        text = clean(line.replace(JOINED_VERSE, ""))
        if len(text) > MAX_SIDE_CHARACTERS:
            findings.note(f"dropped, over {MAX_SIDE_CHARACTERS:,} characters", number)
        elif any(map(str.isalpha, text)):
            kept, tabbed = kept + 1, tabbed + ("\t" in line.strip())
            yield text
        elif text:
            findings.note("dropped, no letters", number)
    if not kept:
        raise InputError(f"{file}: no usable sentences. Put one on each line.{findings}")
    if tabbed > kept / 2:
        raise InputError(f"{file} is a table. Give plain text, with one sentence on each line.")
    log.info("%s: %s%s", file, counted(kept, "sentence"), findings)
