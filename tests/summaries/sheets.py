"""Made-up sheets with a row for each table, and model-written reports."""

import csv
import random

import openpyxl

TEAMS = ["Ashby", "Brook End", "Calder", "Dunmore", "East Ferry", "Foxley"]
NEW_TEAMS = ["Żary", "St Ives", "Upton Vale", "Quarry"]


def match(number, teams=TEAMS):
    chance = random.Random(number)
    home, away = chance.sample(teams, 2)
    ours, theirs = chance.randrange(5), chance.randrange(4)
    shots, crowd = chance.sample(range(5, 20), 2), chance.randrange(300, 1900)
    day, score = chance.choice(["Saturday", "Sunday"]), f"{ours}-{theirs}"
    won = chance.choice([f"beat {away} {score}", f"won {score} against {away}"])
    other = f"lost {score} to {away}" if ours < theirs else f"drew {score} with {away}"
    text = (
        f"{home} {won if ours > theirs else other} on {day}. {home} had {shots[0]} shots and "
        f"{away} had {shots[1]}. A crowd of {crowd:,} watched the match."
    )
    goals = {"home_goals": ours, "away_goals": theirs}
    rest = {"home_shots": shots[0], "away_shots": shots[1], "crowd": crowd, "day": day}
    return {"id": number, "home": home, "away": away, **goals, **rest, "summary": text}


def forecast(number, towns=TEAMS):
    chance = random.Random(number)
    town, sky = chance.choice(towns), chance.choice(["sunny", "cloudy", "partly cloudy"])
    high, wind = chance.randrange(-3, 17), chance.randrange(20, 46)
    low, rain = high - chance.randrange(3, 9), chance.choice([0, 0, chance.randrange(5, 200) / 10])
    wet = f"Expect {rain} mm of rain." if rain else "It will stay dry."
    text = (
        f"{town} will be {sky}, with a high of {high}°C and a low of {low}°C. {wet} "
        f"Winds will reach {wind} km/h."
    )
    cells = {"town": town, "sky": sky, "high": high, "low": low, "rain": rain, "wind": wind}
    return {"id": number, **cells, "summary": text}


def takings(number, shops=TEAMS):
    """A shop's day, whose cells are formatted, and spelt otherwise in its report."""
    chance = random.Random(number)
    shop, sales, day = chance.choice(shops), chance.randrange(900, 9000), chance.randrange(1, 29)
    change, shut = chance.choice([-1, 1]) * chance.randrange(1, 90) / 10, f"{17 + day % 3}:30"
    returns, kilos = chance.randrange(12, 17), chance.randrange(20, 90)
    text = (
        f"On {day} March, {shop} took ${sales:,}. Sales {'rose' if change > 0 else 'fell'} "
        f"{abs(change)} percent over the last 7 days. It shut at {shut} "
        f"with {returns} returns and {kilos}kg of waste."
    )
    cells = {"Shop": shop.upper(), "Date": f"2024-03-{day:02}", "Sales": f"${sales:,}"}
    cells |= {"Change": f"{change}%", "Closing time": shut, "Returns": returns}
    return cells | {"Waste": kilos, "Report": text}


def result(number, teams=TEAMS):
    """A match whose headers do not pair up, and whose report names the winner first."""
    row = match(number, teams)
    us, them, ours, theirs = (row[key] for key in ("home", "away", "home_goals", "away_goals"))
    text = (
        f"{us} beat {them} {ours}-{theirs}."
        if ours > theirs
        else f"{them} beat {us} {theirs}-{ours}."
    )
    text = f"{us} drew {ours}-{theirs} with {them}." if ours == theirs else text
    return {"side": us, "opponent": them, "for": ours, "against": theirs, "summary": text}


def pupil(number, surnames=TEAMS):
    chance = random.Random(number)
    name, pronoun = chance.choice([("Anna", "She"), ("Ben", "He"), ("Cara", "She"), ("Dev", "He")])
    (mark, last), missed = chance.sample(range(30, 99), 2), chance.choice([0, 0, 1, 2, 3, 5])
    days = f"{pronoun} missed {missed} day{'s' * (missed > 1)}."
    text = (
        f"{name} scored {mark} out of 100, {'up' if mark > last else 'down'} from {last}. "
        f"{pronoun} {'passed' if mark >= 50 else 'failed'} the course. "
        f"{days if missed else 'Attendance was perfect.'}"
    )
    cells = {"Student": f"{name} {chance.choice(surnames)}", "Mark": mark, "Last term": last}
    return cells | {"Absences": missed, "Passed": "yes" if mark >= 50 else "no", "summary": text}


def write_rows(path, rows, without=()):
    header = [key for key in rows[0] if key not in without]
    cells = [header, *([row[key] for key in header] for row in rows)]
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in cells:
            workbook.active.append(row)
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(cells)
    return path
