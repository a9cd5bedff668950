"""What survives a killed server: saved work, and a run. MANYWAYS_KILLS asks for more kills."""

import json
import os
import random
import threading
from itertools import count

import httpx2
import psutil

import manyways
from manyways.corpus.pairs import Texts
from manyways.corpus.splitting import sentence_keys
from tests.support import MICRO, PAIRS, write_recipe
from tests.workbench.conftest import Api, new_project, working

KILLS = int(os.environ.get("MANYWAYS_KILLS", "4"))


def test_nothing_that_was_called_saved_is_lost_to_a_kill(tmp_path):
    path, chance = new_project(tmp_path, "killed", PAIRS[:900]), random.Random(0)
    (path / "documents").mkdir()
    (path / "documents" / "a.txt").write_text("".join(f"Frase {n}.\n" for n in range(500 * KILLS)))
    saved, terms, numbers = {}, set(), count(1)

    def write_something(api):
        number = next(numbers)
        if number % 4 == 0:
            api.post("/glossary", new={"source": f"t{number}", "target": "term"})
            terms.add(f"t{number}")
        elif number % 4 == 1:
            api.confirm("a.txt", number, f"Sentence {number}.")
            saved[f"Frase {number - 1}."] = f"Sentence {number}."
        elif number % 4 == 2:
            old = api.get("/pairs", search=PAIRS[number % 900][0])["rows"][0]
            saved.pop(old["source"], None)
            api.post("/pairs", file=old["file"], old=old, new=old | {"target": f"Edit {number}"})
            saved[old["source"]] = f"Edit {number}"
        else:
            added = {f"Nueva {number} {n}": f"New {number} {n}" for n in range(3)}
            table = "es\ten\n" + "".join(f"{a}\t{b}\n" for a, b in added.items())
            api.post("/material/add", key=api.upload("/material", {"a.tsv": table})["key"])
            saved.update(added)

    for _ in range(KILLS):
        with working(tmp_path) as (process, url):
            api = Api(url, path.name)
            for _ in range(4):
                write_something(api)
            threading.Timer(chance.uniform(0, 0.4), process.kill).start()
            try:
                while True:
                    write_something(api)
            except httpx2.TransportError:
                process.wait()
        languages = {"source_language": "es", "target_language": "en"}
        assert saved.items() <= set(manyways.read_corpus(path / "pairs", **languages))
        assert terms <= dict(manyways.read_corpus(path / "glossary.jsonl", **languages)).keys()


def test_a_run_outlives_a_killed_server_and_is_stopped_and_resumed_by_the_next(tmp_path):
    path = new_project(
        tmp_path, "resumed", [*PAIRS[:200], *((s.upper(), t) for s, t in PAIRS[:99])]
    )
    write_recipe(path / "recipe.toml", MICRO | {"epochs": 16})
    with working(tmp_path) as (process, url):
        api = Api(url, path.name)
        api.post("/versions", minutes=None)
        api.post("/versions", 409, minutes=1)
        (child,) = psutil.Process(process.pid).children()
        runtime = path / "versions" / "1" / "model" / "runtime" / "model.bin"
        api.wait_for(lambda version: len(version["curve"]) > 1 and runtime.exists())
        child.suspend()  # So that it cannot finish before the next server has started.
        process.kill()
    try:
        with working(tmp_path) as (_, url):
            api = Api(url, path.name)
            running = api.wait_for(lambda version: version["samples"])
            assert (running["state"], running["stage"]) == ("training", "training")
            assert 0 < running["fraction"] < 1
            assert running["curve"][1][1] < running["curve"][0][1]
            api.post("/versions/1/stop")
            child.resume()
            api.wait_for(lambda version: version["state"] == "stopped")
            api.post("/pairs", new={"source": "Una frase nueva.", "target": "A new sentence."})
            api.post("/versions/1/resume")
            api.wait_for(lambda version: version["state"] == "ready")
            assert api.get()["in_use"] == 1
            notices = [each["text"] for each in api.get("/versions/1/report")["notices"]]
            assert any(text.startswith("Going on from update") for text in notices)
            assert api.get("/versions/new-pairs")["new"] == 1
    finally:
        if child.is_running():
            child.kill()

    def sentences(file):
        texts = [t for line in file.read_text().splitlines() for t in json.loads(line).values()]
        return set(sentence_keys(Texts.of(texts)).tolist())

    test = sentences(path / "test" / "phrases.jsonl")
    assert len(test) > 40
    assert not test & sentences(path / "versions" / "1" / "pairs.jsonl")
