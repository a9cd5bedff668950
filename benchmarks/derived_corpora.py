"""Write the corpora that plans derive from public data, into $DERIVED.

Two languages' pairs are joined by their English side. The word list holds the surest word
alignments of training pairs that the plan's 1,000 do not include.
"""

import gettext
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import manyways
from manyways.experiments.plan import read_plan
from manyways.experiments.splits import Splits
from manyways.ragged import Ragged
from manyways.text.alignment import agreed_links

DATA, OUT = Path(os.environ["DATA"]), Path(os.environ["DERIVED"])
WORDS = 1000


def write(name: str, pairs: Iterable[tuple[str, str]]) -> None:
    (OUT / name).write_text("".join(f"{a}\t{b}\n" for a, b in sorted(set(pairs))), encoding="utf-8")


def tatoeba(language: str) -> dict[str, str]:
    prefix = DATA / f"bitext/tatoeba-{language}-en/train"
    return dict(manyways.read_corpus(prefix, source_language="en", target_language=language))


def messages(language: str) -> dict[str, str]:
    """Return the installed programs' messages of four words or more, without fields or markup."""
    found: dict[str, str] = {}
    for path in sorted(Path(f"/usr/share/locale/{language}/LC_MESSAGES").glob("[!i]*.mo")):
        with path.open("rb") as file:
            found |= vars(gettext.GNUTranslations(file))["_catalog"]
    whole = {key: text for key, text in found.items() if isinstance(key, str) and key.split()[3:]}
    return {key: text for key, text in whole.items() if not re.search(r"[%_<\n\t]|--", key + text)}


def respelt(text: str, capital_a: str, small_a: str) -> str:
    """Put the letters of another alphabet, which starts with these, in place of a to z."""
    starts = {"A": capital_a, "a": small_a}
    return text.translate({ord(a) + n: ord(b) + n for a, b in starts.items() for n in range(26)})


def joined(first: dict[str, str], second: dict[str, str]) -> list[tuple[str, str]]:
    return [(first[key], second[key]) for key in first.keys() & second.keys()]


def word_list(plan_file: Path, corpus: str) -> list[tuple[str, str]]:
    splits = Splits.read(read_plan(plan_file).corpora[corpus], plan_file, {})
    others = sorted(set(splits.training_pairs("all")) - set(splits.training_pairs(1000)))
    sides = [[re.findall(r"[^\W\d]+", pair[side].lower()) for pair in others] for side in (0, 1)]
    words = sorted({word for side in sides for text in side for word in text})
    ids = {word: number for number, word in enumerate(words)}
    sources, targets = (Ragged.of([[ids[w] for w in text] for text in side]) for side in sides)
    source, target, counts = agreed_links(sources, targets)
    sure = np.flatnonzero(counts > 0.5 * np.bincount(sources.tokens)[source])
    return [(words[source[n]], words[target[n]]) for n in sure[np.argsort(-counts[sure])][:WORDS]]


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    write("id-ms.tsv", joined(messages("id"), messages("ms")))
    pairs = joined(tatoeba("nl"), tatoeba("id"))
    write("nl-id.tsv", pairs)
    write("respelt.tsv", [(respelt(nl, "Ա", "ա"), respelt(id_, "Ⰰ", "ⰰ")) for nl, id_ in pairs])
    write("id-en.words.tsv", word_list(Path(__file__).parent / "plans/related.toml", "tatoeba-id"))
