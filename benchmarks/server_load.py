"""Start `manyways serve` on the loopback interface, load it, and then send input past its limits.

The server runs under a cap on its data segment, so this needs Linux.
"""

import argparse
import http.client
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import httpx2
import psutil

from manyways.models.folder import ModelFolder
from manyways.server import limits

CLIENTS, ROUNDS = 32, 5


def send(address: str, bodies: list[bytes]) -> Counter[int]:
    statuses: Counter[int] = Counter()
    with closing(http.client.HTTPConnection(address)) as connection:
        for body in bodies:
            connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            statuses[reply.status if json.load(reply).get("translatedText") else 0] += 1
    return statuses


def load(address: str, bodies: list[bytes], clients: int) -> tuple[float, Counter[int]]:
    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        counts = list(pool.map(lambda n: send(address, bodies[n::clients]), range(clients)))
    return len(bodies) / (time.perf_counter() - began), sum(counts, Counter())


def too_much(fields: dict[str, str]) -> Iterator[tuple[str, httpx2.Request]]:
    def text(**changes: object) -> httpx2.Request:
        return httpx2.Request("POST", "/translate", json=fields | {"q": "a"} | changes)

    def file(name: str, content: bytes) -> httpx2.Request:
        return httpx2.Request(
            "POST", limits.FILE_ROUTE, data=fields, files={"file": (name, content)}
        )

    yield "body", text(q="a" * 5 * limits.MAX_BODY_BYTES)
    yield "characters", text(q="a" * (limits.MAX_CHARACTERS + 1))
    yield "texts", text(q=["a"] * (limits.MAX_TEXTS + 1))
    yield "alternatives", text(alternatives=10**9)
    yield "file", file("a.txt", b"a" * 2 * limits.MAX_FILE_BYTES)
    yield "characters of a file", file("a.txt", b"word " * limits.MAX_FILE_CHARACTERS)
    yield "tags of a file", file("a.html", b"<b>" * 5 * limits.MAX_FILE_TAGS)
    yield "nesting", file("a.xlf", b"<xliff>" + b"<g>" * 100_000)
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("a", bytes(4 * limits.MAX_UNPACKED_BYTES))
    yield "unpacked size", file("a.docx", packed.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", type=Path, help="source sentences, one for each request")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=2000, help="the cap")
    arguments = parser.parse_args()
    languages = ModelFolder.open(arguments.model).languages
    fields, lines = vars(languages), arguments.text.read_text(encoding="utf-8").splitlines()
    count = arguments.requests // ROUNDS
    bodies = [json.dumps(fields | {"q": lines[n % len(lines)]}).encode() for n in range(count)]
    command = [sys.executable, "-m", "manyways", "serve", arguments.model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            resource.prlimit(process.pid, resource.RLIMIT_DATA, (arguments.megabytes << 20,) * 2)
            address, server = (
                urlsplit(process.stdout.readline()).netloc,
                psutil.Process(process.pid),
            )
            load(address, bodies[:20], 1)
            alone, _ = load(address, bodies[: count // 2], 1)
            print(f"1 client: {alone:.0f} requests a second")
            for _ in range(ROUNDS):
                speed, statuses = load(address, bodies, CLIENTS)
                memory = server.memory_info().rss / 1e6
                print(
                    f"{CLIENTS} clients: {speed:.0f} a second, {speed / alone:.1f} times as many;",
                    end=" ",
                )
                print(f"statuses {dict(statuses)}; {memory:.0f} MB", flush=True)
            for name, request in too_much(fields):
                with closing(http.client.HTTPConnection(address)) as connection:
                    body, began = request.read(), time.perf_counter()
                    with suppress(ConnectionError):  # It may be refused before it is all sent.
                        connection.request("POST", request.url.path, body, dict(request.headers))
                    status = connection.getresponse().status
                print(f"Past the limit on {name}: {status} in {time.perf_counter() - began:.2f} s")
            statuses, memory = send(address, bodies[:1]), server.memory_info().rss / 1e6
            print(f"Afterwards: statuses {dict(statuses)}; {memory:.0f} MB")
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
