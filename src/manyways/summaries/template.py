"""The baseline that needs no training."""

from collections.abc import Iterator

from manyways.summaries.rotowire import PLAYER
from manyways.summaries.tables import Item, Table

_TOP_SCORERS = 6
_TEAM = ("TEAM-WINS", "TEAM-LOSSES")
_PLAYER = ("PTS", "FGM", "FGA", "FG3M", "FG3A", "FTM", "FTA", "REB")
_RESULT = "The {0} ( {2} - {3} ) defeated the {1} ( {4} - {5} ) {6} - {7} ."
_SCORER = "{} scored {} points ( {} - {} FG , {} - {} 3PT , {} - {} FT ) to go with {} rebounds ."
# The published baseline makes these opponents up, whatever the game.
_NEXT_GAME = (
    "The {} ' next game will be at home against the Dallas Mavericks, while the {} will travel to "
    "play the Bulls ."
)


def template_sentences(table: Table) -> Iterator[tuple[str, list[Item]]]:
    """For a game, the template of Wiseman et al. (2017). Any other table is listed."""
    return _game(table) if table.is_game else _listed(table)


def _listed(table: Table) -> Iterator[tuple[str, list[Item]]]:
    for number, entity in enumerate(table.entities):
        if cells := ", ".join(f"{field} {value}" for field, value in entity.fields.items()):
            text = f"{entity.name}: {cells}." if entity.name else f"{cells}."
            yield text, [Item(number, field) for field in entity.fields]


def _game(table: Table) -> Iterator[tuple[str, list[Item]]]:
    entities = table.entities

    def sentence(form: str, named: list[int], items: list[Item]) -> tuple[str, list[Item]]:
        values = (entities[number].fields.get(field, "N/A") for number, field in items)
        text = form.format(*(entities[number].name for number in named), *values)
        return text, [item for item in items if item.field in entities[item.entity].fields]

    teams = sorted((0, 1), key=lambda team: entities[team].fields["TEAM-WON"] != "yes")
    records = [Item(team, field) for team in teams for field in _TEAM]
    yield sentence(_RESULT, teams, records + [Item(team, "TEAM-PTS") for team in teams])
    points = {
        n: float(e.fields["PLAYER-PTS"]) for n, e in enumerate(entities) if "PLAYER-PTS" in e.fields
    }
    for player in sorted(points, key=lambda number: -points[number])[:_TOP_SCORERS]:
        yield sentence(_SCORER, [player], [Item(player, f"{PLAYER}-{key}") for key in _PLAYER])
    yield sentence(_NEXT_GAME, teams, [])
