"""The folder that holds the projects, and the translations of the page."""

import json
import threading
from pathlib import Path
from typing import Any

import regex

from manyways.errors import InputError
from manyways.storage import flush_folder, new_folder
from manyways.text.languages import LanguagePair, is_right_to_left, known_tag
from manyways.text.varieties import variety_name
from manyways.workbench.files import child, free_name, make_folder, names_in, save, save_record
from manyways.workbench.project import SETTINGS, Project, read_settings
from manyways.workbench.words import ENGLISH, MissingError, RefusalError

_LANGUAGES = "page-languages"
_RIGHT_TO_LEFT = regex.compile(r"\p{Bidi_Class=R}|\p{Bidi_Class=AL}")


class Workspace:
    """A folder of projects. If it is a project itself, it has only that one."""

    def __init__(self, folder: Path, threads: int | None) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the projects.")
        make_folder(folder)
        self.folder, self.threads, self.is_one_project = (
            folder,
            threads,
            (folder / SETTINGS).exists(),
        )
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def _folders(self) -> dict[str, Path]:
        found = self.folder.glob(SETTINGS if self.is_one_project else f"[!.]*/{SETTINGS}")
        return {path.parent.name: path.parent for path in sorted(found)}

    def projects(self) -> list[dict[str, Any]]:
        """Each project's settings, or why they cannot be read."""
        listed = []
        for key, folder in self._folders().items():
            try:
                listed.append(read_settings(folder) | {"id": key})
            except InputError as error:
                listed.append({"id": key, "name": key, "error": str(error)})
        return listed

    def project(self, key: str) -> Project:
        with self._lock:
            if (folder := self._folders().get(key)) is None:
                raise MissingError(key)
            if key not in self._open:
                self._open[key] = Project(folder, self.threads)
            return self._open[key]

    def create(self, name: str, source: str, target: str) -> str:
        """Make a project, and give its key. The languages are names or codes."""
        if self.is_one_project:
            raise RefusalError("one_project")
        languages = LanguagePair.of(source, target)
        if languages == languages.reversed():
            raise RefusalError("same_language")
        names = language_name(source), language_name(target)
        settings = {"name": name or " – ".join(names)}
        settings |= {"source_language": languages.source, "target_language": languages.target}
        settings |= {"source_name": names[0], "target_name": names[1]}
        wanted = regex.sub(r"[^\w]+", "-", settings["name"].casefold()).strip("-")
        with self._lock:
            key = free_name(wanted, [_LANGUAGES, *names_in(self.folder)])
            with new_folder(self.folder / key) as folder:
                folder.chmod(0o700)
                save_record(folder / SETTINGS, settings)
            flush_folder(self.folder)
        return key

    def close(self) -> None:
        for project in self._open.values():
            project.close()

    def page_languages(self) -> list[dict[str, str]]:
        tags = [path.stem for path in sorted((self.folder / _LANGUAGES).glob("[!.]*.json"))]
        return [{"tag": tag, "name": variety_name(tag)} for tag in dict.fromkeys(["en", *tags])]

    def words(self, tag: str) -> dict[str, Any]:
        """The page's words in a language, over the English ones, with their direction."""
        own = {}
        if f"{tag}.json" in names_in(self.folder / _LANGUAGES):
            own = _catalogue(child(self.folder / _LANGUAGES, f"{tag}.json").read_bytes(), tag)
        translated = "".join(text for key, text in own.items() if text != ENGLISH.get(key))
        is_mirrored = is_right_to_left(tag) or 3 * len(_RIGHT_TO_LEFT.findall(translated)) > len(
            translated
        )
        return {
            "tag": tag if own else "en",
            "direction": "rtl" if own and is_mirrored else "ltr",
            "words": ENGLISH | own,
        }

    def add_page_language(self, tag: str, content: bytes) -> None:
        if not ENGLISH.keys() & _catalogue(content, tag).keys():
            raise RefusalError("catalogue", name=tag)
        save(self.folder / _LANGUAGES / free_name(f"{tag}.json"), content)


def language_name(label: str) -> str:
    """A language's name as the user typed it, or in full if they typed its code."""
    if (tag := known_tag(label)) is None:
        return label
    spellings = tag.casefold(), variety_name(tag).casefold()
    return variety_name(tag) if label.replace("_", "-").casefold() in spellings else label


def _catalogue(content: bytes, tag: str) -> dict[str, str]:
    try:
        words = json.loads(content)
        return {key: text for key, text in words.items() if text and isinstance(text, str)}
    except (ValueError, AttributeError, RecursionError):
        raise RefusalError("catalogue", name=tag) from None
