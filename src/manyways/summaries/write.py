"""`manyways.write_summaries`: plan, word each sentence, check it, and fill it from the table."""

from collections.abc import Iterator, Sequence
from itertools import islice

from manyways.corpus.reading import CorpusNames
from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.progress import counted, log, progress
from manyways.storage import PathLike
from manyways.summaries.plans import Plan, named_in
from manyways.summaries.reading import read_tables
from manyways.summaries.results import Summary, SummarySentence
from manyways.summaries.skeletons import MARK
from manyways.summaries.stored import read_part
from manyways.summaries.tables import Item, Table
from manyways.summaries.template import template_sentences
from manyways.text.languages import language_tag
from manyways.text.sentences import count_words
from manyways.training.hardware import Hardware
from manyways.translation.runtime import Request, RuntimeDecoder, SearchOptions, load_runtime

TEMPLATE = "template"
BEAM, SENTENCES_AT_ONCE, MOST_REWRITES = 6, 4, 4
_MOST_PIECES, _MOST_REMEMBERED = 120, 100_000


def write_summaries(
    model: PathLike,
    data: CorpusNames,
    *,
    words: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str | None = None,
) -> Iterator[Summary]:
    """A summary for each table. `model` is from `train_summaries`, or the word `template`.

    `words` is the length to aim for, by default that of the training summaries.
    """
    if words is not None and words < 1:
        raise InputError(f"A summary of {words} words is not possible. Choose at least 1.")
    if model == TEMPLATE:
        return map(_from_template, read_tables(data, "en", encoding))
    writer = _Writer(ModelFolder.open(model), threads)
    tables = read_tables(data, language_tag(writer.checker.language), encoding)
    return writer.summaries(tables, words or writer.words, seed)


def _sentence(text: str, items: Sequence[Item], table: Table) -> SummarySentence:
    return SummarySentence(text, tuple(table.cell(item) for item in items if item.field))


def _from_template(table: Table) -> Summary:
    return Summary(table.id, tuple(_sentence(*each, table) for each in template_sentences(table)))


def _simpler(plan: Plan) -> list[Plan]:
    """Simpler plans: without names that have no facts, or one for each entity, or shorter."""
    told = list(dict.fromkeys(item.entity for item in plan if item.field))
    named = [entity for entity in named_in(plan) if entity in told]
    options = (
        [tuple(item for item in plan if item.entity in told)],
        [tuple(item for item in plan if item.entity == entity) for entity in named],
        [plan[: len(plan) * 2 // 3]],
    )
    plans = next(option for option in options if option not in ([plan], []))
    return [each for each in plans if any(item.field for item in each)]


class _Writer:
    def __init__(self, folder: ModelFolder, threads: int | None) -> None:
        settings, self.planner = read_part(folder)
        self.checker, self.marks, self.words = settings.checker, settings.marks, settings.words
        runtime = load_runtime(folder, "cpu", workers=thread_count(threads))
        self.decoder, self.sides = RuntimeDecoder(folder, runtime, BEAM), folder.vocabularies
        self.wordings: dict[str, list[str]] = {}
        self.rewritten = self.dropped = 0

    def summaries(self, tables: Sequence[Table], words: int, seed: int) -> Iterator[Summary]:
        written, empty = 0, []
        with progress("Writing", quiet=True) as show:
            for number, table in enumerate(tables):
                with Hardware.choose("cpu", 1).in_use():
                    summary = Summary(table.id, tuple(self._sentences(table, words, seed)))
                written += len(summary.sentences)
                empty += [] if summary.sentences else [table.id]
                show(number / len(tables), counted(number, "table"))
                yield summary
        log.info(
            "Wrote %s, %s of them with a simpler plan. Dropped %s that failed their check.",
            *(counted(written, "sentence"), f"{self.rewritten:,}", f"{self.dropped:,}"),
        )
        if empty:
            log.warning(
                "Found nothing to say of %s, such as %s. Are its fields named as in training?",
                *(counted(len(empty), "table"), empty[0]),
            )

    def _sentences(self, table: Table, words: int, seed: int) -> Iterator[SummarySentence]:
        plans = self.planner.plans(table, seed)
        known: set[int] = set()
        used: set[str] = set()
        while some := list(islice(plans, SENTENCES_AT_ONCE)):
            for plan, skeletons in self._checked(some, table):
                unused = (each for each in skeletons if _opening(each) not in used)
                skeleton = next(unused, skeletons[0])
                text = self.checker.filled(skeleton, plan, table, self.marks, known)
                if used and count_words(text) > 2 * words:
                    return
                yield _sentence(text, plan, table)
                words -= count_words(text)
                known.update(named_in(plan))
                used.add(_opening(skeleton))

    def _checked(self, plans: list[Plan], table: Table) -> list[tuple[Plan, list[str]]]:
        """Each plan with the wordings that pass. One that has none is made simpler, or dropped."""
        passes, marks = self.checker.passes, self.marks
        done: dict[tuple[int, ...], tuple[Plan, list[str]]] = {}
        waiting: dict[tuple[int, ...], Plan] = {(n,): plan for n, plan in enumerate(plans)}
        for attempt in range(1 + MOST_REWRITES):
            beams = self._generate([marks.source(plan, table) for plan in waiting.values()])
            failed = {}
            for (place, plan), wordings in zip(waiting.items(), beams, strict=True):
                if passed := [each for each in wordings if passes(each, plan, table, marks)]:
                    done[place] = plan, passed
                    self.rewritten += attempt > 0
                else:
                    failed[place] = _simpler(plan)
            waiting = {
                (*place, n): each for place, own in failed.items() for n, each in enumerate(own)
            }
        self.dropped += len(plans) - len({place[0] for place in done})
        return [done[place] for place in sorted(done)]

    def _generate(self, sources: list[str]) -> list[list[str]]:
        if len(self.wordings) > _MOST_REMEMBERED:
            self.wordings.clear()
        new = [source for source in dict.fromkeys(sources) if source not in self.wordings]
        requests = [
            Request(each, _MOST_PIECES, SearchOptions(BEAM))
            for each in self.sides.source.encode(new)
        ]
        for source, beam in zip(new, self.decoder(requests)(), strict=True):
            whole = (each.pieces for each in beam if len(each.pieces) < _MOST_PIECES)
            self.wordings[source] = list(map(self.sides.target.decode, whole))
        return [self.wordings[source] for source in sources]


def _opening(skeleton: str) -> str:
    """The words that open a sentence, which should not open another."""
    return " ".join(MARK.sub("", skeleton).split()[:2])
