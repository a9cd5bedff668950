"""Basketball games in the form of RotoWire (Wiseman et al. 2017) and of the DGT task."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from babel import UnknownLocaleError
from babel.dates import format_date

from manyways.formats.lines import clean
from manyways.summaries.tables import Entity, number_in

TEAM, PLAYER = "TEAM", "PLAYER"
_NOT_STATISTICS = ("PLAYER_NAME", "FIRST_NAME", "SECOND_NAME", "TEAM_CITY", "START_POSITION")
_COUNTED_FOR_DOUBLES = ("PTS", "REB", "AST", "STL", "BLK")


def _yes(condition: bool) -> str:
    return "yes" if condition else "no"


def _name(cells: dict[str, Any], key: str) -> str:
    if not (name := clean(cells[key] or "")):
        raise KeyError(key)
    return name


def game_entities(game: dict[str, Any], language: str) -> tuple[Entity, ...]:
    """The home team, the visitors, the game itself, then the players.

    What a reader of box scores sees at a glance, such as who won, becomes a field too.
    """
    points = [float(game[f"{side}_line"]["TEAM-PTS"]) for side in ("home", "vis")]
    teams = []
    for side, own in zip(("home", "vis"), points, strict=True):
        city, name = _name(game, f"{side}_city"), _name(game, f"{side}_name")
        fields = _numbers(game[f"{side}_line"])
        fields |= {"TEAM-WON": _yes(own == max(points)), "TEAM-HOME": _yes(side == "home")}
        teams.append(Entity((f"{city} {name}", name, city), TEAM, fields))
    whole = {"GAME-MARGIN": f"{abs(points[0] - points[1]):g}"}
    with suppress(KeyError, ValueError, UnknownLocaleError):
        day = datetime.strptime(game["day"], "%m_%d_%y")
        whole["GAME-WEEKDAY"] = format_date(day, "EEEE", locale=language.replace("-", "_"))
    box = game["box_score"]
    rows = [row for row in sorted(box["PLAYER_NAME"], key=int) if box["PLAYER_NAME"][row] != "N/A"]
    players = [_player({key: box[key].get(row, "N/A") for key in box}, teams) for row in rows]
    return (*teams, Entity(("", "", ""), "GAME", whole), *players)


def _numbers(cells: dict[str, Any]) -> dict[str, str]:
    return {key: str(cells[key]) for key in sorted(cells) if number_in(str(cells[key])) is not None}


def _player(cells: dict[str, Any], teams: list[Entity]) -> Entity:
    numbers = _numbers({key: cell for key, cell in cells.items() if key not in _NOT_STATISTICS})
    doubles = sum(float(numbers.get(key, 0)) >= 10 for key in _COUNTED_FOR_DOUBLES)
    numbers |= {
        "STARTER": _yes(cells.get("START_POSITION", "N/A") != "N/A"),
        "DOUBLE_DOUBLE": _yes(doubles >= 2),
        "TRIPLE_DOUBLE": _yes(doubles >= 3),
    }
    name, city = _name(cells, "PLAYER_NAME"), clean(cells.get("TEAM_CITY") or "")
    words = name.split()
    own = [team for team in teams if team.names[2] == city]
    if city == "LA":
        own = [team for team in teams if team.names[1] == "Clippers"]
    elif len(own) > 1:  # Both teams of Los Angeles, where only the Lakers' players name the city.
        own = [team for team in own if team.names[1] != "Clippers"]
    return Entity(
        (name, words[min(1, len(words) - 1)], words[0]),
        PLAYER,
        {f"{PLAYER}-{key}": value for key, value in numbers.items()},
        own[0].name if own else "",
    )
