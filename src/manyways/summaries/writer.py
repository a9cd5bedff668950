"""Writing one table's text: plan, word each sentence, check it, and fill it from the table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.summaries.checking import Situation
from manyways.summaries.flags import warnings_for
from manyways.summaries.patterns import Pattern, fields_of, shape_of
from manyways.summaries.plans import Context, Plan, is_plannable, named_in, with_names
from manyways.summaries.results import Summary, SummarySentence
from manyways.summaries.skeletons import MARK
from manyways.summaries.stored import read_part
from manyways.summaries.tables import Item, Table
from manyways.text.sentences import count_words
from manyways.training.hardware import Hardware
from manyways.translation.runtime import Request, RuntimeDecoder, SearchOptions, load_runtime

SENTENCES_AT_ONCE, MOST_REWRITES, MOST_ORDERS, MOST_TRIES = 6, 3, 12, 200
_MOST_PIECES, _MOST_REMEMBERED = 120, 100_000


class _Written(NamedTuple):
    plan: Plan
    skeleton: str
    text: str


class _Draft:
    """A text so far."""

    def __init__(self, table: Table) -> None:
        self.table, self.sentences, self.context = table, list[_Written](), Context()

    @property
    def stated(self) -> set[Item]:
        return {item for sentence in self.sentences for item in sentence.plan}

    @property
    def words(self) -> int:
        return sum(count_words(sentence.text) for sentence in self.sentences)

    def add(self, sentence: _Written) -> None:
        self.sentences.append(sentence)
        self.context = self.context.after(sentence.plan, self.table)


def _facts(plan: Iterable[Item]) -> set[Item]:
    return {item for item in plan if item.field}


def _simpler(plan: Plan) -> list[Plan]:
    """Return simpler plans: without names that have no facts, one for each entity, or shorter."""
    told = list(dict.fromkeys(item.entity for item in plan if item.field))
    named = [entity for entity in named_in(plan) if entity in told]
    options = (
        [tuple(item for item in plan if item.entity in told)],
        [tuple(item for item in plan if item.entity == entity) for entity in named],
        [plan[: len(plan) * 2 // 3]],
    )
    plans = next(option for option in options if option not in ([plan], []))
    return [each for each in plans if _facts(each)]


def _opening(skeleton: str) -> str:
    """Return the words that open a sentence, which should not open another."""
    return " ".join(MARK.sub("", skeleton).split()[:2])


class Writer:
    """A trained model. It counts the sentences that it planned, and those that it `dropped`."""

    def __init__(self, folder: ModelFolder, threads: int | None) -> None:
        self.settings, self.planner = read_part(folder)
        runtime = load_runtime(folder, "cpu", workers=thread_count(threads))
        self.decoder = RuntimeDecoder(folder, runtime, self.settings.beam)
        self.sides = folder.vocabularies
        self.by_shape = {(each.items, each.kinds): each for each in self.settings.patterns}
        self.by_fields = defaultdict[tuple[str, ...], list[Pattern]](list)
        for pattern in self.settings.patterns:
            self.by_fields[fields_of(pattern.items)].append(pattern)
        self.generated: dict[str, list[str]] = {}
        self.planned = self.dropped = 0

    def write(self, table: Table, words: int | None = None, seed: int = 1) -> Summary:
        """Write about `words` words, and at least what the examples lead with.

        By default the text is as long as they are, and has all that nearly every one states.
        """
        with Hardware.choose("cpu", 1).in_use():
            draft = self._planned(table, words or self.settings.words, seed)
        expected = [each.shortened() if words else each for each in self.settings.expectations]
        aims = [(each, False) for each in self.settings.usual_leads]
        for expectation, is_needed in (*aims, *product(expected, (False, True))):
            for _ in table.entities:  # Each may need a sentence of its own.
                wanted = expectation.wanted(table, draft.stated)
                if not (wanted and (fuller := self._with_one_of(wanted, draft, is_needed))):
                    break
                draft = fuller
        sentences = tuple(
            SummarySentence(text, tuple(table.cell(item) for item in plan if item.field))
            for plan, _, text in draft.sentences
        )
        rare = set(self.settings.checker.rare_words(" ".join(s.skeleton for s in draft.sentences)))
        flags = warnings_for(table, draft.stated, rare, expected, self.settings.fields.told)
        return Summary(table.id, sentences, tuple(flags))

    def _planned(self, table: Table, words: int, seed: int) -> _Draft:
        plans, draft = self.planner.plans(table, seed), _Draft(table)
        while some := list(islice(plans, SENTENCES_AT_ONCE)):
            self._prepare(some, draft)
            for plan in some:
                before = len(draft.sentences)
                for sentence in self._sentences(plan, draft, MOST_REWRITES):
                    if draft.sentences and count_words(sentence.text) > 2 * (words - draft.words):
                        return draft
                    draft.add(sentence)
                self.planned += 1
                self.dropped += len(draft.sentences) == before
        return draft

    def _prepare(self, plans: Sequence[Plan], draft: _Draft) -> None:
        """Word in one batch the plans that will be asked for if none of them fails."""
        context, situations = draft.context, list[Situation]()
        for plan in plans:
            situations += islice(self._orders(plan, draft.table, context), 1)
            context = context.after(plan, draft.table)
        self._generate(situations)

    def _sentences(self, plan: Plan, draft: _Draft, rewrites: int) -> Iterator[_Written]:
        """Yield the plan's sentence or, if it has no true wording, those of simpler plans."""
        if sentence := self._sentence(plan, draft):
            yield sentence
        else:
            for simpler in _simpler(plan) if rewrites else ():
                yield from self._sentences(simpler, draft, rewrites - 1)

    def _orders(self, plan: Plan, table: Table, context: Context) -> Iterator[Situation]:
        """Yield the plan's facts in each order that an example has, or else in its own."""
        plan = with_names(plan, table, context.understood(table))
        entities = list(dict.fromkeys(item.entity for item in plan))
        patterns = self.by_fields.get(fields_of(plan), ())
        fitted = (each for pattern in patterns for each in pattern.fitted(table, entities))
        orders = [each for each in fitted if _facts(each) == _facts(plan)]
        orders = [each for each in orders if _is_clear(each, table, context)]
        orders.sort(key=lambda each: (each != plan, set(each) != set(plan)))
        named = with_names(plan, table)
        for each in orders[:MOST_ORDERS] or [named] * is_plannable(named, table):
            yield Situation(each, table, context, self.settings.measures.rows(each, table, context))

    def _sentence(self, plan: Plan, draft: _Draft, is_needed: bool = False) -> _Written | None:
        """Word a plan by the generator or, failing that, as an example with the same facts does."""
        settings, table, passes = self.settings, draft.table, self.settings.checker.passes
        for number, situation in enumerate(self._orders(plan, table, draft.context)):
            own, generated = situation.plan, [] if number else self._generate([situation])[0]
            pattern = self.by_shape.get(shape_of(own, table))
            skeletons = chain(generated, pattern.skeletons if pattern else ())
            passed = [s for s in skeletons if passes(s, situation, settings.marks, is_needed)]
            if passed:
                best = min(passed, key=partial(self._flaws, plan=own, draft=draft))
                known = named_in(tuple(draft.stated))
                text = settings.filler.filled(best, own, table, settings.marks, known)
                return _Written(own, best, text)
        return None

    def _flaws(self, skeleton: str, plan: Plan, draft: _Draft) -> tuple[int, bool, bool]:
        is_repeated = any(_opening(skeleton) == _opening(each.skeleton) for each in draft.sentences)
        agrees = self.settings.filler.agrees(skeleton, plan, draft.table)
        return len(self.settings.checker.rare_words(skeleton)), not agrees, is_repeated

    def _with_one_of(self, wanted: set[Item], draft: _Draft, is_needed: bool) -> _Draft | None:
        """Return the text with an example's sentence that states one of these, in its place."""
        table, fields = draft.table, {item.field for item in wanted}
        entities = sorted(range(len(table.entities)), key=lambda n: Item(n) in draft.stated)
        entities.sort(key=lambda number: all(item.entity != number for item in wanted))
        patterns = (p for p in self.settings.patterns if any(i.field in fields for i in p.items))
        fitted = (
            (pattern, plan)
            for pattern in patterns
            for plan in islice(pattern.fitted(table, entities), MOST_ORDERS)
            if not wanted.isdisjoint(plan)
        )
        for pattern, plan in islice(fitted, MOST_TRIES):
            plans = [each.plan for each in draft.sentences if not _facts(each.plan) <= set(plan)]
            if not is_needed and any(_facts(each) & set(plan) for each in plans):
                continue
            plans.insert(round(pattern.position), plan)
            fuller = _Draft(table)
            for each in plans:
                sentence = self._sentence(each, fuller)
                if not sentence and (is_needed or each != plan):
                    sentence = self._sentence(each, fuller, is_needed=True)
                if not sentence:
                    break
                fuller.add(sentence)
            if _facts(draft.stated) <= fuller.stated and not wanted.isdisjoint(fuller.stated):
                return fuller
        return None

    def _generate(self, situations: Sequence[Situation]) -> list[list[str]]:
        if len(self.generated) > _MOST_REMEMBERED:
            self.generated.clear()
        sources = [self.settings.marks.source(situation.rows) for situation in situations]
        new = [source for source in dict.fromkeys(sources) if source not in self.generated]
        requests = [
            Request(each, _MOST_PIECES, SearchOptions(self.settings.beam))
            for each in self.sides.source.encode(new)
        ]
        for source, beam in zip(new, self.decoder(requests)(), strict=True):
            whole = (each.pieces for each in beam if len(each.pieces) < _MOST_PIECES)
            self.generated[source] = list(map(self.sides.target.decode, whole))
        return [self.generated[source] for source in sources]


def _is_clear(plan: Plan, table: Table, context: Context) -> bool:
    """Whether a reader can tell whose values these are."""
    return with_names(plan, table, context.understood(table)) == plan
