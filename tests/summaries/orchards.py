"""A made-up domain: a day's harvest in an orchard, with model-written reports."""

import json
import random

FIRST = ["Ada", "Bram", "Cleo", "Dov", "Edda", "Finn", "Gus", "Hana"]
LAST = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Gorse", "Hazel"]
SKIES = ["sunny", "cloudy", "windy", "foggy", "rainy"]


def day(number, first_names=FIRST):
    chance = random.Random(number)
    farm = chance.choice(["Highfield", "Lowmead", "Stonebrook"])
    names = zip(chance.sample(first_names, 4), chance.sample(LAST, 4), strict=True)
    crates = sorted(chance.sample(range(20, 99), 4), reverse=True)
    pickers = [
        (" ".join(n), c, chance.randrange(2, 10)) for n, c in zip(names, crates, strict=True)
    ]
    sky, total = chance.choice(SKIES), sum(crates)
    records = [("", "sky", sky), (farm, "harvest", total)]
    for name, own, hours in chance.sample(pickers, 4):
        records += [(name, "farm", farm), (name, "crates", own), (name, "hours", hours)]
    sentences = [f"On a {sky} day, {farm} brought in {total} crates."]
    for rank, (name, own, hours) in enumerate(pickers[:3]):
        verb = chance.choice(["filled", "picked"]) if rank else "led the crew with"
        sentences.append(f"{name} {verb} {own} crates in {hours} hours.")
    if chance.random() < 0.5:
        sentences.append(f"The cider fair is in {chance.randrange(11, 19)} days.")
    keyed = [dict(zip(("entity", "field", "value"), each, strict=True)) for each in records]
    return {"id": f"day{number}", "records": keyed, "summary": " ".join(sentences)}


def write_days(path, days):
    path.write_text("".join(json.dumps(each) + "\n" for each in days), encoding="utf-8")
    return path
