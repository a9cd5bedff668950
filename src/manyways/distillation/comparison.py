"""The table of a teacher and its student."""

import time

from manyways.corpus.pairs import Corpus
from manyways.markdown import markdown_table
from manyways.models.folder import ModelFolder
from manyways.scoring.metrics import score
from manyways.translation.translator import Translator

MOST_SENTENCES = 300


def compared(teacher: ModelFolder, student: ModelFolder, pairs: Corpus, are_true: bool) -> str:
    """Tabulate both models' scores, speed and size: greedy, and each with its own beam.

    Unless the pairs `are_true`, their targets are the teacher's own.
    """
    sample = pairs.sample(MOST_SENTENCES)
    sources, references = list(sample.sources), list(sample.targets)
    words = sum(len(source.split()) for source in sources)
    rows = []
    models = {"Teacher": teacher, "Student": student}
    searches = [(name, folder, 1) for name, folder in models.items()]
    if student.manifest.decoding.beam > 1:
        searches += [(name, each, each.manifest.decoding.beam) for name, each in models.items()]
    for name, folder, beam in searches:
        translator, began = Translator(folder.path, beam=beam, threads=1), time.process_time()
        translations = translator.translate(sources)
        speed = words / max(time.process_time() - began, 1e-3)
        language = folder.manifest.target_language
        (scores,) = score(references, translations, target_language=language).systems
        size = folder.runtime_bytes / 1e6
        figures = f"{scores.bleu:.1f}", f"{scores.chrf:.1f}", f"{speed:,.0f}", f"{size:.1f}"
        rows.append([name, *figures, str(beam)])
    table = markdown_table(["Model", "BLEU", "chrF", "Words a second", "MB", "Beam"], rows)
    against = "their references"
    if not are_true:
        against = "the teacher's translations, which shows agreement, not quality: add --valid"
    note = f"Decoding on one core, of {len(sources):,} held-out sentences. Scores are against"
    return "\n".join([table, "", f"{note} {against}."])
