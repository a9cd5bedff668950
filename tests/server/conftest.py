import json
import shutil

import httpx2
import pytest

from tests.support import serving

SPANISH, ENGLISH = "Mi madre busca un mapa.", "My mother is looking for a map."
ASKED = {"q": SPANISH, "source": "es", "target": "en"}


@pytest.fixture(scope="session")
def url(translator_folder, reverse_folder):
    with serving(translator_folder, reverse_folder) as (_, address):
        yield address


@pytest.fixture
def client(url):
    with connected(url) as opened:
        yield opened


def connected(url):
    return httpx2.Client(base_url=url, trust_env=False, timeout=60)


def relabelled(folder, path, source, target):
    """A copy of a model, as if it had been trained on other languages."""
    manifest = shutil.copytree(folder, path) / "model.json"
    languages = {"source_language": source, "target_language": target}
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | languages))
    return path
