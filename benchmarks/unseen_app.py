"""Draft the missing strings of an app that a model has not seen, and score its existing ones.

The app's messages are those of its compiled catalogue in a language that has them all.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import polib

import manyways
from manyways.markdown import markdown_table

# A compiled catalogue has lost the flags that tell msgfmt which messages to check.
PRINTF = re.compile(r"%[-'\d.$l]*[sduif]")


def as_po(compiled: Path, is_template: bool) -> polib.POFile:
    source, catalogue = polib.mofile(str(compiled)), polib.POFile()
    catalogue.metadata = {} if is_template else source.metadata
    for entry in source:
        own = polib.POEntry(msgctxt=entry.msgctxt, msgid=entry.msgid)
        own.msgid_plural, own.msgstr = entry.msgid_plural, "" if is_template else entry.msgstr
        own.msgstr_plural = {n: "" if is_template else t for n, t in entry.msgstr_plural.items()}
        own.flags = ["c-format"] if PRINTF.search(entry.msgid + entry.msgid_plural) else []
        catalogue.append(own)
    return catalogue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("complete", type=Path, help="the app's .mo in a complete language")
    parser.add_argument("partial", type=Path, help="its .mo in the model's target language")
    parser.add_argument("training", type=Path, nargs="+", help="what the model was trained on")
    given = parser.parse_args()
    translator = manyways.Translator(given.model, threads=1)
    with tempfile.TemporaryDirectory() as folder:
        template, old, new = (Path(folder, name) for name in ("app.pot", "old.po", "new.po"))
        as_po(given.complete, True).save(str(template))
        as_po(given.partial, False).save(str(old))
        translator.translate_file(template, new, existing=old)
        check = ["msgfmt", "-c", "--use-fuzzy", "--statistics", "-o", f"{new}.mo", new]
        subprocess.run(check, check=True)
        print(len(polib.pofile(new).fuzzy_entries()), "drafts; msgfmt -c accepts the file\n")

    languages = {"source_language": "en", "target_language": translator.target_language}
    known = set(manyways.read_corpus(given.training, **languages).sources)
    pairs = list(manyways.read_corpus(given.partial, **languages))
    rows = []
    for name, own in ("all", pairs), ("not in training", [p for p in pairs if p[0] not in known]):
        sources, references = map(list, zip(*own, strict=True))
        drafts, copies = manyways.score(references, translator.translate(sources), sources).systems
        rows.append([name, str(len(own)), f"{drafts.chrf:.1f}", f"{copies.chrf:.1f}"])
    print(markdown_table(["Strings", "Count", "chrF", "chrF of the English"], rows))


if __name__ == "__main__":
    main()
