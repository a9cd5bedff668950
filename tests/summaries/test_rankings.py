import pytest

from manyways.summaries.plans import FACT, NAME, Context
from manyways.summaries.rankings import Rankings, Wording
from manyways.summaries.tables import Entity, Item, Table

PLAYERS = {"Ada": (30, "yes"), "Bo": (18, "no"), "Cy": (12, "yes"), "Di": (4, "no")}
TABLE = Table(
    "1",
    (
        *(
            Entity((name,) * 3, "player", {"points": str(points), "starts": starts}, "Owls")
            for name, (points, starts) in PLAYERS.items()
        ),
        Entity(("Ed",) * 3, "player", {"points": "35", "starts": "yes"}, "Elks"),
        *(Entity((name,) * 3, "team", {}) for name in ("Owls", "Elks")),
    ),
)
NUMBERS = {entity.name: number for number, entity in enumerate(TABLE.entities)}


def wording(text, told=()):
    """Read a sentence in which #Ada stands for her points."""
    words, plan = text.split(), []
    for place, word in enumerate(words):
        if (name := word.lstrip("#")) in NUMBERS:
            words[place] = NAME if name == word else FACT
            plan.append(Item(NUMBERS[name], "" if name == word else "points"))
    return Wording(words, tuple(plan), TABLE, Context(frozenset(NUMBERS[name] for name in told)))


EXAMPLES = ["Ada led the team with #Ada", "Bo led the bench with #Bo"] * 3
RANKINGS = Rankings.learn(list(map(wording, EXAMPLES)), ["starts"])


@pytest.mark.parametrize(
    ("sentence", "true_of"),
    [
        ("X led the way with #X points", "Ada Ed"),
        ("X led the bench with #X points", "Bo"),
        ("X led the Owls with #X points", "Ada"),
        ("The Elks were led by X , who had #X points", "Ed"),
        ("X scored #X points to pace the team", "Ada Ed"),
        ("X had a team - high #X points", "Ada Ed"),
        ("X had a game - high #X points", "Ed"),
        ("X was the second - leading scorer with #X points", "Bo"),
        ("X was the only player in double figures , with #X", "Ed"),
        ("X was the only bright spot , with #X", ""),
        ("X had the fewest points , with #X", "Di Ed"),
        ("Ada and X led the team with #Ada and #X points", "Ada Bo"),
        ("X had only #X points in the second half", "Ada Bo Cy Di Ed"),
    ],
)
def test_a_ranking_passes_only_for_those_of_whom_it_is_true(sentence, true_of):
    names = [*PLAYERS, "Ed"]
    passed = [
        name for name in names if not RANKINGS.false_cue(wording(sentence.replace("X", name)))
    ]
    assert passed == true_of.split()


def test_the_only_other_one_is_so_only_after_all_the_rest():
    sentence = "Cy was the only other player in double figures , with #Cy"
    assert not RANKINGS.false_cue(wording(sentence, told=["Ada", "Bo"]))
    assert RANKINGS.false_cue(wording(sentence, told=["Ada"])) == "only"


def test_a_word_that_the_examples_use_in_another_sense_is_left_alone():
    race = [wording("Di led the field in #Di seconds")] * 5
    assert not Rankings.learn(race, []).false_cue(race[0])
    assert RANKINGS.false_cue(race[0]) == "led"
