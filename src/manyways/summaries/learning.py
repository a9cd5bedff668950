"""From the training summaries to the generator's pairs, and to all that checks and fills them."""

from collections.abc import Iterable, Sequence

from manyways.summaries.checking import Checker, Situation
from manyways.summaries.claims import learn_claims
from manyways.summaries.expectations import MOST, NEARLY_EVERY, learn_expectations
from manyways.summaries.facts import RANKING_FACTS, Measures
from manyways.summaries.filling import Filler
from manyways.summaries.material import Reading
from manyways.summaries.patterns import learn_patterns
from manyways.summaries.planner import Fields
from manyways.summaries.plans import Example, delexicalised
from manyways.summaries.rankings import Rankings
from manyways.summaries.skeletons import Marks, value_symbol
from manyways.summaries.stored import Settings
from manyways.text.sentences import count_words

# The generator is shown a fact if it tells this much of some phrase.
_LEAST_NATS, _NATS_FOR_A_SENTENCE = 3, 0.0125
_ALWAYS_SHOWN = ("of ", "kind ")


class Learner:
    """Learns from the `training` summaries. Those that are `held_out` only get their marks."""

    def __init__(
        self, training: Sequence[Reading], held_out: Sequence[Reading], rankings: Rankings
    ) -> None:
        self.training, self.examples = training, _examples(training)
        self.language, self.rankings = training[0].table.language, rankings
        self.measures = Measures.learn([r.table for r in training], [r.plans for r in training])
        situations = list(map(self._situation, self.examples))
        seen = [
            usage
            for example, situation in zip(self.examples, situations, strict=True)
            for usage in situation.usages(delexicalised(example.aligned))
        ]
        self.learnt = learn_claims(seen)
        least = max(_LEAST_NATS, _NATS_FOR_A_SENTENCE * len(situations))
        shown = {fact for fact, nats in self.learnt.worth.items() if nats >= least}
        rows = [row for situation in situations for row in situation.rows]
        shown |= {
            f"{row.about} {f}" for row in rows for f in row.facts if f.startswith(_ALWAYS_SHOWN)
        }
        scoped = (f"top of {field}={value}" for field, value in rankings.scopes.values())
        shown |= {f"{rankings.field} {fact}" for fact in (*RANKING_FACTS, *scoped)}
        shown &= {symbol for row in rows for symbol in row.symbols()}
        links = [link for each in _examples([*training, *held_out]) for link in each.aligned.links]
        shown |= {
            value_symbol(link.item, form)
            for link in links
            if link.item.field
            for form in ("", link.form)
        }
        shown |= {row.slot for row in rows if row.slot.startswith("unnamed")}
        self.marks = Marks(symbols=sorted(shown))

    def _situation(self, example: Example) -> Situation:
        about = example.plan, example.table, example.context
        return Situation(*about, self.measures.rows(*about))

    def pairs(self, readings: Sequence[Reading]) -> list[tuple[str, str]]:
        """Return each kept sentence as the generator's source and target."""
        return [
            (self.marks.source(self._situation(each).rows), self.marks.skeleton(each.aligned))
            for each in _examples(readings)
        ]

    def settings(self, fields: Fields) -> Settings:
        skeletons = [(each, self.marks.skeleton(each.aligned)) for each in self.examples]
        plans = [(skeleton, each.plan) for each, skeleton in skeletons]
        checker = Checker.learn(plans, self.language, self.learnt, self.rankings)
        texts = [text for each in self.training for text in each.table.summary(self.language)]
        summaries = [(each.table, each.plans) for each in self.training]
        return Settings(
            words=round(sum(map(count_words, texts)) / len(self.training)),
            fields=fields,
            measures=self.measures,
            marks=self.marks,
            checker=checker,
            filler=Filler.learn(self.examples, self.marks),
            patterns=learn_patterns([(e, s) for e, s in skeletons if checker.is_usual(s, e.plan)]),
            expectations=learn_expectations(summaries, NEARLY_EVERY),
            usual_leads=[
                each.shortened() for each in learn_expectations(summaries, MOST) if each.leading
            ],
        )


def _examples(readings: Iterable[Reading]) -> list[Example]:
    return [example for reading in readings for example in reading.examples]
