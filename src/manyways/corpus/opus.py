"""Corpora from OPUS (Tiedemann 2012), fetched once into the cache."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from manyways.corpus.downloads import check_status, download, requested
from manyways.errors import InputError, nearest_name
from manyways.formats.archives import opened_archive
from manyways.formats.lines import TextFile
from manyways.progress import log
from manyways.storage import cache_folder, replacing
from manyways.text.languages import LanguagePair, base_language

SCHEME = "opus:"
API = "https://opus.nlpl.eu/opusapi/"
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
    releases = _releases(LanguagePair.of(source_language, target_language), "latest")
    return [
        OpusCorpus(
            f"{SCHEME}{release.corpus}@{release.version}",
            release.pairs,
            None if release.kilobytes is None else release.kilobytes / 1000,
        )
        for release in sorted(releases, key=lambda release: -(release.pairs or 0))
    ]


def fetch(name: str, languages: LanguagePair) -> Path:
    """Download a corpus unless it is cached, and return the prefix of its two files."""
    from filelock import FileLock  # noqa: PLC0415 (only downloads need it)

    if not (parsed := _NAME.fullmatch(name.removeprefix(SCHEME))):
        raise InputError(f"'{name}' is not a corpus name. Write opus:NAME or opus:NAME@VERSION.")
    corpus, version = parsed[1], parsed[2] or "latest"
    tags = languages.source, languages.target
    folder = cache_folder() / "opus" / corpus.lower() / version / "_".join(sorted(tags))
    files = [folder / f"text.{tag}" for tag in tags]
    if not all(map(Path.exists, files)):
        release = _find(corpus, version, languages)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not all(map(Path.exists, files)):
                log.info("Fetching %s. See opus.nlpl.eu for its licence.", release.url)
                download(release.url, folder / "archive.zip")
                _unpack(folder / "archive.zip", release, files)
    return folder / "text"


def _find(corpus: str, version: str, languages: LanguagePair) -> _Release:
    releases = _releases(languages, version)
    for release in releases:
        if release.corpus.lower() == corpus.lower():
            return release
    latest = releases if version == "latest" else _releases(languages, "latest")
    versions = {release.corpus.lower(): release.version for release in latest}
    if corpus.lower() in versions:
        raise InputError(
            f"OPUS has no version {version} of {corpus} for {languages}. "
            f"The latest is {versions[corpus.lower()]}."
        )
    names = [release.corpus for release in latest]
    advice = nearest_name(corpus, names) if names else "It has nothing for these languages."
    raise InputError(f"OPUS has no corpus {corpus} for {languages}. {advice}")


def _releases(languages: LanguagePair, version: str) -> list[_Release]:
    """For these very varieties or, failing that, for their languages."""
    tags = languages.source, languages.target
    exact = tags[0].replace("-", "_"), tags[1].replace("-", "_")
    if exact[0] == exact[1]:
        raise InputError("OPUS holds translations, so --from and --to must differ.")
    for codes in dict.fromkeys([exact, (base_language(tags[0]), base_language(tags[1]))]):
        if found := _ask(codes, version):
            return found
    return []


def _ask(codes: tuple[str, str], version: str) -> list[_Release]:
    api = os.environ.get("MANYWAYS_OPUS_API") or API
    query = {"source": codes[0], "target": codes[1], "preprocessing": "moses", "version": version}
    try:
        with requested(api, params=query) as response:
            check_status(api, response)
            entries = json.loads(response.read())["corpora"]
        return [
            _Release(
                *(entry["corpus"], entry["version"], entry["url"], codes),
                *(_count(entry.get("alignment_pairs")), _count(entry.get("size"))),
            )
            for entry in entries
            # The pair comes sorted, and monolingual text comes with it.
            if {entry["source"], entry["target"]} == set(codes)
        ]
    except ConnectionError as error:
        raise InputError(f"Cannot reach {api} ({error}). Check the connection.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{api} gave an answer that is not OPUS's. Try again later.") from None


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
