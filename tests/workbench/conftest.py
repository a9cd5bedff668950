import shutil
import subprocess
from contextlib import contextmanager
from time import sleep

import httpx2
import pytest

from manyways.text.languages import LanguagePair
from manyways.workbench.files import save
from manyways.workbench.pairs import Pair, json_lines
from manyways.workbench.versions import Version
from manyways.workbench.workspace import Workspace
from tests.support import COMMAND, PAIRS, UNSEEN

LANGUAGES = LanguagePair("es", "en")
SPANISH, ENGLISH = "Mi madre busca un mapa.", "My mother is looking for a map."


@contextmanager
def working(folder, port=0):
    """A real workbench on the loopback interface: its process and its URL."""
    command = [*COMMAND, "workbench", str(folder), "--port", str(port), "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


class Api:
    """The routes of one project."""

    def __init__(self, url, key):
        self.url, self.key = url, key
        self.client = httpx2.Client(trust_env=False, timeout=120)

    def send(self, method, route, **options):
        return self.client.request(method, f"{self.url}api/projects/{self.key}{route}", **options)

    def get(self, route="", **query):
        return self.send("GET", route, params=query).raise_for_status().json()

    def post(self, route, status=200, **fields):
        reply = self.send("POST", route, json=fields)
        assert reply.status_code == status, reply.text
        return reply.json()

    def upload(self, route, files, **query):
        parts = [("files", each) for each in files.items()]
        return self.send("POST", f"{route}/upload", files=parts, params=query).json()

    def confirm(self, document, number, text, seen=None, status=200, **more):
        fields = {"document": document, "number": number, "text": text, "seen": seen}
        return self.post("/sentence/confirm", status, **fields, **more)

    def download(self, name, **query):
        reply = self.send("GET", "/document/download", params={"name": name, **query})
        return reply.raise_for_status().content

    def wait_for(self, condition):
        """Poll until the newest version meets a condition."""
        for _ in range(3000):
            version = self.get()["versions"][-1]
            assert version["state"] != "failed", version["error"]
            if condition(version):
                return version
            sleep(0.1)
        raise TimeoutError(version)


def new_project(folder, name, pairs=(), model=None, source="Spanish", target="English"):
    """Make a project's folder. With a model, it is as if the server had ended before testing it."""
    path = folder / Workspace(folder, 1).create(name, source, target)
    pairs = [Pair(*pair) for pair in pairs]
    if pairs:
        save(path / "pairs" / "phrases" / "0001.jsonl", json_lines(pairs, LANGUAGES))
    if model:
        save(
            path / "test" / "phrases.jsonl",
            json_lines([Pair(*pair) for pair in UNSEEN[:20]], LANGUAGES),
        )
        (path / "versions").mkdir()
        record = {"minutes": None, "base": None, "pairs": len(pairs)}
        Version.write(path / "versions" / "1", LANGUAGES, {"pairs": pairs}, path / "none", record)
        shutil.copytree(model, path / "versions" / "1" / "model")
    return path


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """One server for all tests that need not end it. Each makes a project of its own."""
    folder = tmp_path_factory.mktemp("workspace") / "projects"
    with working(folder) as (_, url):
        yield folder, url


@pytest.fixture
def project(workbench):
    """An empty project: its folder and its routes."""
    folder, url = workbench
    path = new_project(folder, "plain")
    return path, Api(url, path.name)


@pytest.fixture
def trained(workbench, translator_folder):
    """A project with 300 pairs and a version in use."""
    folder, url = workbench
    path = new_project(folder, "trained", PAIRS[:300], translator_folder)
    api = Api(url, path.name)
    api.wait_for(lambda version: version["state"] == "ready")
    return path, api
