"""The catalogue of the page's own words, and errors that are worded in it."""

import json
import re
from pathlib import Path

from manyways.errors import InputError

PAGE = Path(__file__).parent / "page"
CATALOGUE = PAGE / "words.en.json"
ENGLISH: dict[str, str] = json.loads(CATALOGUE.read_bytes())


class RefusalError(InputError):
    """An error that the page can show in its own language, by `key`."""

    status = 400

    def __init__(self, key: str, **values: object) -> None:
        self.key, self.values = f"error_{key}", values
        super().__init__(re.sub(r"\{\{(\w+)\}\}", lambda m: str(values[m[1]]), ENGLISH[self.key]))


class MissingError(RefusalError):
    status = 404

    def __init__(self, name: object) -> None:
        super().__init__("missing", name=str(name)[:100])


class ConflictError(RefusalError):
    """Something has changed since the page that asks has read it."""

    status = 409
