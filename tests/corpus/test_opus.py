"""Against a local server that answers as OPUS is documented to."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

import manyways
from manyways import InputError
from tests.support import PAIRS, run

LANGUAGES = {"source_language": "Spanish", "target_language": "en"}
RELEASES = [
    ("Phrases", "v1", "False", "40"),
    ("Phrases", "v2", "True", "300"),
    ("Odd", "v1", "True", ""),
]


def archive_of(pairs, code="es"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("README", "About this corpus")
        archive.writestr("Phrases.en-es.ids", "1\n" * len(pairs))
        for side, language in enumerate((code, "en")):
            archive.writestr(f"Phrases.en-es.{language}", "".join(f"{p[side]}\n" for p in pairs))
    return content.getvalue()


class Opus(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(self.headers.get("Range", url.path))
        if self.server.answer:
            self.send(*self.server.answer)
        elif url.query == "languages=True":
            codes = ["en", "es", "fi", *filter(None, self.server.other_codes)]
            self.send(200, json.dumps({"languages": codes}).encode())
        elif url.path == "/opusapi/":
            self.send(
                200,
                json.dumps({"corpora": list(self.entries(dict(parse_qsl(url.query))))}).encode(),
            )
        else:
            content = self.server.files[url.path.split("/")[2]]
            tag, start = f'"{hash(content)}"', 0
            if self.headers.get("If-Range") == tag:
                start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            self.send(206 if start else 200, content[start:], tag, self.server.most_bytes)

    def entries(self, query):
        for code in {query["source"], query["target"]} & set(self.server.other_codes):
            url = f"{self.server.address}/OPUS-Other/{code}/moses/{code}-en.txt.zip"
            entry = {"corpus": self.server.other_codes[code], "version": "v1", "url": url}
            yield entry | {"source": code, "target": "en"}
        for corpus, version, latest, pairs in RELEASES:
            wanted = query["version"] == version or (query["version"], latest) == ("latest", "True")
            if wanted and {query["source"], query["target"]} == {"en", "es"}:
                url = f"{self.server.address}/OPUS-{corpus}/{version}/moses/en-es.txt.zip"
                entry = {"corpus": corpus, "version": version, "latest": latest, "url": url}
                entry |= {"source": "en", "size": 1500, "alignment_pairs": pairs and int(pairs)}
                yield entry | {"target": "", "url": "monolingual"}
                yield entry | {"target": "es"}

    def send(self, status, content, tag="", most_bytes=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(content[:most_bytes])

    def log_message(self, *_):
        pass


@pytest.fixture
def opus(monkeypatch, empty_cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Opus) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.files = {"v1": archive_of(PAIRS[:40]), "v2": archive_of(PAIRS[:300])}
        server.asked, server.answer, server.most_bytes = [], None, None
        server.other_codes = {}
        monkeypatch.setenv("MANYWAYS_OPUS_API", f"{server.address}/opusapi/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def read(name, **languages):
    return list(manyways.read_corpus(name, **LANGUAGES | languages))


def test_search_lists_names_that_the_other_commands_take(opus):
    lines = run("corpus", "search", "--from", "es-MX", "--to", "English").stdout.splitlines()
    assert [line.split() for line in lines] == [
        ["opus:Phrases@v2", "300", "pairs", "1.5", "MB"],
        ["opus:Odd@v1", "?", "pairs", "1.5", "MB"],
    ]
    assert read(lines[0].split()[0], source_language="es-MX") == PAIRS[:300]


@pytest.mark.parametrize(
    ("language", "found"),
    [
        ("Tagalog", {"Tatoeba": "tl"}),
        ("zh", {"Tatoeba": "cmn", "GNOME": "zh_CN"}),
        ("zh-TW", {"GNOME": "zh_TW"}),
        ("Swahili", {"Tatoeba": "swh", "Bible": "sw"}),
        ("fa", {"Tatoeba": "pes"}),
        ("ms", {"Tatoeba": "zsm"}),
        ("kzj", {"Tatoeba": "kzj"}),
        ("dtp", {"Tatoeba": "dtp"}),
    ],
)
def test_a_language_is_found_under_the_codes_of_opus(opus, language, found):
    opus.other_codes = dict.fromkeys(["tl", "cmn", "swh", "pes", "zsm", "kzj", "dtp"], "Tatoeba")
    opus.other_codes |= {"zh_CN": "GNOME", "zh_TW": "GNOME", "sw": "Bible"}
    opus.files = {code: archive_of([(code, "Hello")], code) for code in opus.other_codes}
    listed = manyways.search_corpora(source_language=language, target_language="en")
    assert {corpus.name for corpus in listed} == {f"opus:{name}@v1" for name in found}
    for name, code in found.items():
        assert read(f"opus:{name}", source_language=language) == [(code, "Hello")]


def test_a_corpus_is_fetched_once_and_serves_both_directions(opus):
    assert read("opus:phrases") == PAIRS[:300]
    assert read("opus:Phrases@v1") == PAIRS[:40]
    opus.asked.clear()
    reverse = read("opus:Phrases@v1", source_language="en", target_language="es")
    assert reverse == [pair[::-1] for pair in PAIRS[:40]]
    assert opus.asked == []


@pytest.mark.parametrize("changed", [False, True], ids=["same file", "new file"])
def test_a_broken_download_goes_on_but_never_joins_two_files(opus, changed):
    opus.most_bytes = 1000
    with pytest.raises(InputError, match=r"broke off.*same command"):
        read("opus:Phrases")
    opus.most_bytes = None
    if changed:
        opus.files["v2"] = archive_of(PAIRS[300:600])
    assert read("opus:Phrases") == (PAIRS[300:600] if changed else PAIRS[:300])
    assert [asked for asked in opus.asked if "=" in asked] == [f"bytes={n}000-" for n in (1, 2, 3)]


def test_a_damaged_archive_is_fetched_again(opus):
    whole = opus.files["v2"]
    opus.files["v2"] = whole.replace(b"madre", b"padre")
    with pytest.raises(InputError, match="not a whole archive"):
        read("opus:Phrases")
    opus.files["v2"] = whole
    assert read("opus:Phrases") == PAIRS[:300]


@pytest.mark.parametrize(
    ("name", "language", "answer", "message"),
    [
        ("opus:Frases", "es", None, "Did you mean 'Phrases'"),
        ("opus:Phrases@v9", "es", None, "no version v9.*latest is v2"),
        ("opus:Phrases", "fi", None, "nothing for these languages"),
        ("opus:Phrases", "en", None, "must differ"),
        ("opus:../Phrases", "es", None, "not a corpus name"),
        ("opus:Phrases", "es", (503, b""), "503 Service Unavailable"),
        ("opus:Phrases", "es", (200, b"<html>Log in</html>"), "not OPUS's"),
    ],
)
def test_what_goes_wrong_is_named(opus, name, language, answer, message):
    opus.answer = answer
    with pytest.raises(InputError, match=message):
        read(name, source_language=language)


def test_an_address_that_cannot_be_used_is_named():
    with pytest.raises(InputError, match="Cannot reach unset:"):
        manyways.search_corpora(**LANGUAGES)
