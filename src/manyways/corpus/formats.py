"""Which reader a corpus file needs. Its content decides, whatever its name."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from manyways.corpus import po, wmt
from manyways.corpus.aligned import (
    document_ids_beside,
    files_for_prefix,
    files_named_for,
    read_aligned,
)
from manyways.corpus.archives import is_archive, opened_archive
from manyways.corpus.columns import ColumnChoice, ColumnFinder
from manyways.corpus.delimited import read_cells
from manyways.corpus.dgt import is_dgt, read_dgt
from manyways.corpus.json_lines import is_json_lines, read_json_lines
from manyways.corpus.subtitles import subtitle_format
from manyways.corpus.tmx import read_tmx
from manyways.corpus.xliff import read_xliff
from manyways.corpus.xml_files import root_name
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import Row
from manyways.formats.staple import is_staple, read_staple
from manyways.progress import log
from manyways.text.languages import LanguagePair

Part = tuple[str, Iterator[Row]]

_XML_READERS = {"tmx": read_tmx, "xliff": read_xliff, "dataset": wmt.read_wmt_xml}
_TABLE_ENDINGS = (".tsv", ".csv", ".jsonl")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Reader:
    languages: LanguagePair
    encoding: str | None
    choice: ColumnChoice

    def parts(self, paths: list[Path]) -> Iterator[Part]:
        """The rows of each file or pair of files. Read them before asking for the next."""
        waiting = list(paths)
        while waiting:
            path = waiting.pop(0)
            if self._is_sgml(path):
                follows = waiting and self._is_sgml(waiting[0])
                partner = waiting.pop(0) if follows else wmt.sgml_partner(path)
                files = TextFile(path, self.encoding), TextFile(partner, self.encoding)
                yield f"{path} and {partner}", wmt.read_sgml(files, self.languages)
                continue
            sides = files_named_for(path, waiting[0], self.languages) if waiting else None
            if sides and any(self._is_structured(TextFile(side)) for side in sides):
                sides = None
            if sides:
                waiting.pop(0)
            elif str(path) != "-" and (path.is_dir() or not path.exists()):
                sides = files_for_prefix(path, self.languages)
            if sides:
                source, target = (TextFile(side, self.encoding) for side in sides)
                ids = document_ids_beside(sides[0])
                yield f"{source} and {target}", read_aligned(source, target, ids)
            else:
                with ExitStack() as stack:
                    yield from self.parts_of(self._rereadable(path, stack))

    def parts_of(self, file: TextFile) -> Iterator[Part]:
        if not is_archive(file):
            yield str(file), self._rows(file)
            return
        with opened_archive(file) as archive, tempfile.TemporaryDirectory() as folder:
            names = archive.namelist()
            if "[Content_Types].xml" in names and any(name.startswith("xl/") for name in names):
                from manyways.corpus.spreadsheets import read_workbook  # noqa: PLC0415 (slow)

                yield from read_workbook(file, self._finder(file))
                return
            found, copy = False, Path(folder) / "member"
            for member in archive.infolist():
                name = member.filename
                if name.endswith("/") or PurePosixPath(name).name.startswith("."):
                    continue
                with archive.open(member) as packed, copy.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                inner = TextFile(copy, self.encoding, shown_as=f"{name} in {file}")
                if self._is_structured(inner) or name.lower().endswith(_TABLE_ENDINGS):
                    found = True
                    yield str(inner), self._rows(inner)
                elif "[Content_Types].xml" not in names:
                    log.info("%s is not a file of pairs, and is left out.", inner)
        if not found:
            raise InputError(
                f"{file} is a zip archive or an Office file with no TMX, XLIFF, PO, TSV or CSV "
                "file in it. Unpack it, or save its pairs as xlsx or CSV."
            )

    def _rows(self, file: TextFile) -> Iterator[Row]:
        root = root_name(file)
        if root in _XML_READERS:
            return _XML_READERS[root](file, self.languages)
        if po.is_po(file):
            return po.read_po(file, self.languages)
        if root in wmt.SGML_ROOTS:
            raise InputError(f"{file} is SGML, which holds one language. Name its two files.")
        if root in ("html", "txml") or file.head().lstrip().startswith("<?xml"):
            raise InputError(
                f"{file} is XML or HTML, but not TMX, XLIFF or a WMT test set. "
                "Export it as one of these, or as a table."
            )
        with file.opened() as stream:
            if stream.read(len(_OLD_OFFICE)) == _OLD_OFFICE:
                raise InputError(
                    f"{file} is an old Office file, or has a password. Save it as xlsx or CSV."
                )
        if subtitle_format(file.head()):
            raise InputError(
                f"{file} holds subtitles in one language, not pairs. `translate` takes it."
            )
        if is_dgt(file):
            return read_dgt(file, self.languages)
        if is_staple(file):
            return read_staple(file)
        finder = self._finder(file)
        return (
            read_json_lines(file, finder) if is_json_lines(file) else finder.rows(read_cells(file))
        )

    def _finder(self, file: TextFile) -> ColumnFinder:
        return ColumnFinder(str(file), self.languages, self.choice)

    def _is_structured(self, file: TextFile) -> bool:
        return root_name(file) in _XML_READERS or po.is_po(file)

    def _is_sgml(self, path: Path) -> bool:
        return path.is_file() and root_name(TextFile(path)) in wmt.SGML_ROOTS

    def _rereadable(self, path: Path, stack: ExitStack) -> TextFile:
        """Finding a file's layout takes several passes, which a pipe does not allow."""
        from_stdin = str(path) == "-"
        if path.is_file() and not from_stdin:
            return TextFile(path, self.encoding)
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "piped"
        pipe = sys.stdin.buffer if from_stdin else stack.enter_context(path.open("rb"))
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        return TextFile(copy, self.encoding, shown_as="standard input" if from_stdin else str(path))
