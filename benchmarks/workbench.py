"""Time the workbench's answers in a project of 100,000 pairs, with a document of 5,000 sentences.

The pairs are only listed and searched, so their second language need not be the model's.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import httpx2
import numpy as np
import psutil

from manyways.formats.lines import TextFile
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.terminal import terminal_table
from manyways.text.typography import clean
from manyways.workbench.files import save
from manyways.workbench.pairs import CONFIRMED, Pair, json_lines
from manyways.workbench.versions import Version
from manyways.workbench.workspace import Workspace

PAIRS, SENTENCES, CONFIRMED_ALREADY, TEST_PAIRS = 100_000, 5000, 900, 10


def make_project(folder: Path, model: ModelFolder, files: list[list[str]], text: str) -> str:
    workspace = Workspace(folder, 1)
    project = workspace.project(
        workspace.create("", model.languages.source, model.languages.target)
    )
    lines = (own for sides in files for own in zip(*map(TextFile.named, sides), strict=True))
    cleaned = (Pair(clean(source), clean(target)) for source, target in lines)
    pairs = list(islice(dict.fromkeys(each for each in cleaned if all(each[:2])), PAIRS))
    # A file of confirmed sentences that is nearly full takes longest to replace.
    project.store.add("pairs", pairs[CONFIRMED_ALREADY:])
    project.store.add("done", pairs[:CONFIRMED_ALREADY])
    (project.store.folder / "done").rename(project.store.folder / CONFIRMED)
    sentences = islice(TextFile.named(text), SENTENCES)
    save(project.folder / "documents" / "text.txt", "".join(f"{line}\n" for line in sentences))
    held_out = islice(read_pairs(model, "validation"), TEST_PAIRS)
    test = json_lines((Pair(*pair) for pair in held_out), project.languages)
    save(project.training.test.folder / "pairs.jsonl", test)
    project.training.folder.mkdir()
    version, record = project.training.folder / "1", {"minutes": None, "base": None, "pairs": PAIRS}
    Version.write(version, project.languages, {"pairs": pairs}, folder / "no recipe", record)
    shutil.copytree(model.path, version / "model")
    project.close()
    return project.folder.name


class Timer:
    """Sends requests, and keeps the wall time and the server's CPU time of each kind."""

    def __init__(self, url: str, server: psutil.Process) -> None:
        self.client, self.url, self.server = (
            httpx2.Client(trust_env=False, timeout=600),
            url,
            server,
        )
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def __call__(self, kind: str, route: str, json: dict | None = None, **query: object) -> dict:
        cpu, began = sum(self.server.cpu_times()[:2]), time.perf_counter()
        method = "POST" if json else "GET"
        reply = self.client.request(method, self.url + route, json=json, params=query)
        wall = time.perf_counter() - began
        self.times[kind].append((wall, sum(self.server.cpu_times()[:2]) - cpu))
        return reply.raise_for_status().json()

    def table(self) -> str:
        rows = [("ms", "requests", "median", "95%", "CPU median", "CPU 95%")]
        for kind, times in self.times.items():
            figures = 1000 * np.percentile(times, [50, 95], axis=0).T.ravel()
            rows += [(kind, str(len(times)), *(f"{each:,.0f}" for each in figures))] * bool(kind)
        return terminal_table(rows, "<>>>>>")


def measure(timed: Timer, rounds: int) -> None:
    chance = random.Random(0)
    project = timed("opening the project", "")
    while timed("", "")["in_use"] is None:
        time.sleep(0.5)
    document = timed("opening the document", "/document", name="text.txt")
    timed("", "/drafts", {"places": [{"document": "text.txt", "number": 1}]})
    for _ in range(rounds):
        timed("a page of pairs", "/pairs", page=chance.randint(1, PAIRS // 50))
        page = chance.randint(2, document["pages"])
        row = chance.choice(
            timed("a page of the document", "/document", name="text.txt", page=page)["rows"]
        )
        word, place = (
            chance.choice(row["source"].split()),
            {"document": "text.txt", "number": row["number"]},
        )
        timed("a search of the pairs", "/pairs", search=word)
        timed("a search of the document", "/document", name="text.txt", search=word)
        timed("close matches and terms", "/sentence/help", place)
        draft = timed("a draft", "/drafts", {"places": [place]})["drafts"][0]["text"]
        prefix = draft[: chance.randrange(len(draft)) + 1]
        timed("a completion", "/sentence/complete", place | {"prefix": prefix})
        timed(
            "a confirmation", "/sentence/confirm", place | {"text": draft, "seen": row["confirmed"]}
        )
    print(f"{project['pairs']:,} pairs, {document['sentences']:,} sentences")
    print(timed.table())
    print(f"Memory: {timed.server.memory_info().rss >> 20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", help="lines in the model's source language")
    parser.add_argument("--pairs", nargs=2, action="append", required=True, metavar="FILE")
    parser.add_argument("--rounds", type=int, default=40)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        key = make_project(Path(folder), ModelFolder.open(given.model), given.pairs, given.text)
        command = [sys.executable, "-m", "manyways", "workbench", folder, "--port=0", "--threads=1"]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = f"{server.stdout.readline().strip()}api/projects/{key}"
                measure(Timer(url, server), given.rounds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
