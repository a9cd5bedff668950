"""A folder as a corpus: its files of pairs, its files that have partners, and the rest."""

import filecmp
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from manyways.corpus.file_sets import finish_replacing
from manyways.corpus.partners import Member, Partners, find_partners, side_of
from manyways.corpus.report import FileReport
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.table import TABLE, TEXT, Format, by_content, by_ending
from manyways.text.languages import LanguagePair, best_matches, known_tag

# What systems and editors leave behind: hidden files, Office's locks and thumbnails.
_PASSED_OVER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|node_modules|Thumbs\.db|desktop\.ini")
_BACKUP = re.compile(r".*(?:~|\.bak|\.orig|\.tmp)", re.IGNORECASE)
_PART_OF_A_SPLIT = re.compile(
    r"(?<![a-z])(?:(train(?:ing)?)|devtest|test|dev|val(?:id(?:ation)?)?)(?![a-z])"
)
_NO_PARTNER = (
    "It holds one language, and no file in the other was found for it. Name the two alike, as "
    "story.{0.source}{1} and story.{0.target}{1}, or put them in two folders and name both."
)


@dataclass
class Contents:
    """What some folders hold. `held_out` are the test and validation sets among the files.

    The `guessed` sources have a partner only since the two are the only ones of their kind.
    """

    alone: list[Path] = field(default_factory=list)
    partners: list[Partners] = field(default_factory=list)
    left_out: list[FileReport] = field(default_factory=list)
    held_out: set[Path] = field(default_factory=set)
    guessed: set[Path] = field(default_factory=set)

    def leave_out(self, path: Path, reason: str) -> None:
        self.left_out.append(FileReport(str(path), left_out=reason))


def files_in(folder: Path) -> Iterator[Path]:
    """The files at any depth, in one order on every system. A model's files are no corpus."""
    for name, folders, files in os.walk(folder):
        here = Path(name)
        if "model.json" in files and not {"checkpoint", "runtime", "pairs"}.isdisjoint(folders):
            folders.clear()
            continue
        finish_replacing(here)
        folders[:] = sorted(own for own in folders if not _PASSED_OVER.fullmatch(own))
        paths = (here / own for own in sorted(os.listdir(here)) if not _PASSED_OVER.fullmatch(own))  # noqa: PTH208
        yield from (path for path in paths if path.is_file())


def format_in_corpus(file: TextFile, languages: LanguagePair) -> Format:
    """A file's format. An ending that is one of the languages, as in `train.md`, names none."""
    found, ending = by_content(file), Path(str(file).removesuffix(".gz")).suffix[1:]
    is_labelled = any(best_matches(tag, [ending]) for tag in (languages.source, languages.target))
    if found and (found.pairs or found.two_files or not is_labelled):
        return by_ending(file) or found if found.name == "markdown" else found
    return TEXT if is_labelled else by_ending(file) or TEXT


def survey(
    roots: Mapping[Path, Sequence[Path] | None],
    languages: LanguagePair,
    encoding: str | None,
    are_sides: bool = False,
) -> Contents:
    """Sort the given files of some folders, or all. With `are_sides`, each is of one language."""
    contents, members = Contents(), []
    for root, named in roots.items():
        paths = list(named or files_in(root))
        contents.held_out |= _held_out(root, paths)
        for path in paths:
            try:
                members += _sorted_in(root, path, languages, encoding, contents)
            except InputError as error:
                contents.leave_out(path, str(error))
    are_sides = len(roots) == 2 and (are_sides or len(members) > len(contents.alone))
    found, contents.guessed = find_partners(members, languages, list(roots) if are_sides else ())
    taken = {member for partners in found for member in partners}
    for source, target in found:
        if filecmp.cmp(source.path, target.path, shallow=False):
            contents.leave_out(target.path, f"It is an untranslated copy of {source.path}.")
        else:
            contents.partners.append((source, target))
    for member in (member for member in members if member not in taken):
        if member.format is TEXT and _has_tabs(TextFile(member.path, encoding)):
            contents.alone.append(member.path)
        elif member.path.suffix != ".docids":
            contents.leave_out(member.path, _why_alone(member, languages))
    return contents


def _held_out(root: Path, paths: list[Path]) -> set[Path]:
    """The files named like a training set, with `test` or `valid` in place of `train`."""
    training, others = set(), {}
    for path in paths:
        name = re.sub(r"\d", "", path.relative_to(root).as_posix().lower())
        if parts := _PART_OF_A_SPLIT.findall(name):
            if parts[-1]:
                training.add(_PART_OF_A_SPLIT.sub("", name))
            else:
                others[path] = _PART_OF_A_SPLIT.sub("", name)
    return {path for path, rest in others.items() if rest in training}


def _sorted_in(
    root: Path, path: Path, languages: LanguagePair, encoding: str | None, contents: Contents
) -> list[Member]:
    """The file, if it needs a partner. Any other is put in its place among the contents."""
    if _BACKUP.fullmatch(path.name):
        raise InputError("It is a backup copy.")
    if path.name == "vref.txt":
        raise InputError("It is eBible's list of verses.")
    file = TextFile(path, encoding)
    found = format_in_corpus(file, languages)
    if found.name in ("po", "mo") and (label := _other_locale(path, languages)):
        raise InputError(f"Its name says that it is in '{label}'.")
    if found.pairs and not found.two_files:
        contents.alone.append(path)
        return []
    if not (found.two_files or found.document):
        raise InputError(f"It is {found.title}, which gives no pairs.")
    if found is TEXT and "\x00" in file.head():
        raise InputError("It is not text.")
    return [Member(root, path, found, work_of(file, found))]


def work_of(file: TextFile, found: Format) -> str | None:
    """Which text a file holds, such as a book of the Bible, if its format states that."""
    states_work = found.two_files and hasattr(found.code, "partner_key")
    return found.code.partner_key(file) if states_work else None


def _other_locale(path: Path, languages: LanguagePair) -> str | None:
    """The third language of a catalogue such as `fr.po`, whose header may state none."""
    label = path.parent.parent.name if path.parent.name == "LC_MESSAGES" else path.stem
    is_code = re.fullmatch(r"[a-z]{2}(?:[_-][A-Z]{2})?", label) and known_tag(label)
    return label if is_code and side_of(Path(label), languages) is None else None


def _has_tabs(file: TextFile) -> bool:
    """Whether a text file is a table. Commas show nothing, since sentences have them too."""
    lines = [line.strip() for line in file.head().splitlines() if line.strip()]
    return 2 * sum("\t" in line for line in lines) > len(lines)


def _why_alone(member: Member, languages: LanguagePair) -> str:
    if member.work or side_of(member.inner_path, languages) is not None:
        return "No file in the other language was found for it."
    table = f" If it is {TABLE.title}, give it that ending." if member.format is TEXT else ""
    return _NO_PARTNER.format(languages, member.path.suffix) + table
