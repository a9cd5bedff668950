"""Corpora from OPUS (Tiedemann 2012), fetched once into the cache."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from manyways.corpus.downloads import check_status, download, requested
from manyways.errors import InputError, nearest_name
from manyways.formats.archives import opened_archive
from manyways.formats.language_labels import OTHER_VARIETY, closeness
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions
from manyways.progress import log
from manyways.storage import cache_folder, folder_lock, replacing
from manyways.text.languages import LanguagePair, base_language

SCHEME = "opus:"
API = "https://opus.nlpl.eu/opusapi/"
_CODE = re.compile(r"[a-z]{2,3}(?:_[A-Za-z]+)?")
_NAME = re.compile(r"(\w[\w.+-]*)(?:@(\w[\w.+-]*))?")


@dataclass(frozen=True)
class OpusCorpus:
    """A corpus that OPUS has, with its counts where known. `train` takes its `name`."""

    name: str
    pairs: int | None
    megabytes: float | None


@dataclass(frozen=True)
class _Release:
    corpus: str
    version: str
    url: str
    codes: tuple[str, str]
    pairs: int | None
    kilobytes: int | None


def search_corpora(*, source_language: str, target_language: str) -> list[OpusCorpus]:
    """What OPUS has for this language pair, the largest first."""
    languages = LanguagePair.of(source_language, target_language)
    options = ReadOptions(languages, spellings=(source_language, target_language))
    releases = _releases(options, "latest")
    return [
        OpusCorpus(
            f"{SCHEME}{release.corpus}@{release.version}",
            release.pairs,
            None if release.kilobytes is None else release.kilobytes / 1000,
        )
        for release in sorted(releases, key=lambda release: -(release.pairs or 0))
    ]


def fetch(name: str, options: ReadOptions) -> Path:
    """Download a corpus unless it is cached, and return the prefix of its two files."""
    if not (parsed := _NAME.fullmatch(name.removeprefix(SCHEME))):
        raise InputError(f"'{name}' is not a corpus name. Write opus:NAME or opus:NAME@VERSION.")
    corpus, version = parsed[1], parsed[2] or "latest"
    tags = options.languages.source, options.languages.target
    # OPUS keeps some codes apart that are one language to us, such as kzj and dtp.
    typed = (
        own if _CODE.fullmatch(own) else tag
        for own, tag in zip(options.spellings, tags, strict=True)
    )
    folder = cache_folder() / "opus" / corpus.lower() / version / "_".join(sorted(typed))
    files = [folder / f"text.{tag}" for tag in tags]
    if not all(map(Path.exists, files)):
        release = _find(corpus, version, options)
        with folder_lock(folder, wait=True):
            if not all(map(Path.exists, files)):
                log.info("Fetching %s. See opus.nlpl.eu for its licence.", release.url)
                download(release.url, folder / "archive.zip")
                _unpack(folder / "archive.zip", release, files)
    return folder / "text"


def _find(corpus: str, version: str, options: ReadOptions) -> _Release:
    releases, languages = [], options.languages
    for release in _releases(options, version):
        releases.append(release)
        if release.corpus.lower() == corpus.lower():
            return release
    latest = releases if version == "latest" else list(_releases(options, "latest"))
    versions = {release.corpus.lower(): release.version for release in latest}
    if corpus.lower() in versions:
        raise InputError(
            f"OPUS has no version {version} of {corpus} for {languages}. "
            f"The latest is {versions[corpus.lower()]}."
        )
    names = [release.corpus for release in latest]
    advice = nearest_name(corpus, names) if names else "It has nothing for these languages."
    raise InputError(f"OPUS has no corpus {corpus} for {languages}. {advice}")


def _releases(options: ReadOptions, version: str) -> Iterator[_Release]:
    """A release of each corpus, under the codes that fit the languages best."""
    tags = options.languages.source, options.languages.target
    if tags[0] == tags[1]:
        raise InputError("OPUS holds translations, so --from and --to must differ.")
    listed: list[str] = []
    with suppress(InputError, KeyError, TypeError):  # A mirror may not list them.
        listed = [str(code) for code in _answer({"languages": "True"})["languages"]]
    sides = (_codes(*side, listed) for side in zip(tags, options.spellings, strict=True))
    seen = set()
    for source, target in product(*sides):
        for release in _ask((source, target), version) if source != target else ():
            if release.corpus not in seen:
                seen.add(release.corpus)
                yield release


def _codes(tag: str, typed: str, listed: list[str]) -> list[str]:
    """OPUS's codes for a language, the closest first. It has `tl` for `fil`, and `cmn` for `zh`."""
    own = tag.replace("-", "_")
    ranks = {
        code: -2 if code == typed else -1 if code == own else closeness(tag, code)
        for code in listed or (own, base_language(tag))
    }
    fitting = {
        code: rank for code, rank in ranks.items() if rank is not None and rank < OTHER_VARIETY
    }
    return sorted(fitting, key=fitting.__getitem__)


def _api() -> str:
    return os.environ.get("MANYWAYS_OPUS_API") or API


def _answer(query: dict[str, str]) -> Any:
    try:
        with requested(_api(), params=query) as response:
            check_status(_api(), response)
            return json.loads(response.read())
    except ConnectionError as error:
        raise InputError(f"Cannot reach {_api()} ({error}). Check the connection.") from None
    except ValueError:
        return None


def _ask(codes: tuple[str, str], version: str) -> list[_Release]:
    query = {"source": codes[0], "target": codes[1], "preprocessing": "moses", "version": version}
    try:
        return [
            _Release(
                *(entry["corpus"], entry["version"], entry["url"], codes),
                *(_count(entry.get("alignment_pairs")), _count(entry.get("size"))),
            )
            for entry in _answer(query)["corpora"]
            # The pair comes sorted, and monolingual text comes with it.
            if {entry["source"], entry["target"]} == set(codes)
        ]
    except (KeyError, TypeError):
        raise InputError(f"{_api()} gave an answer that is not OPUS's. Try again later.") from None


def _count(value: Any) -> int | None:
    return int(value) if str(value).isdecimal() else None


def _unpack(archive: Path, release: _Release, files: list[Path]) -> None:
    try:
        with opened_archive(TextFile(archive)) as zipped:
            for code, path in zip(release.codes, files, strict=True):
                (member,) = (
                    item for item in zipped.infolist() if item.filename.endswith(f".{code}")
                )
                with zipped.open(member) as text, replacing(path) as new, new.open("wb") as file:
                    shutil.copyfileobj(text, file)
    except (InputError, ValueError):
        raise InputError(
            f"{release.url} is not a whole archive of two text files. Run the same command to "
            "fetch it again, or choose another corpus."
        ) from None
    finally:
        archive.unlink()
