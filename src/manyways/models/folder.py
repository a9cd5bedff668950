"""The model folder: the one form in which every model is stored."""

import hashlib
import json
import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from manyways.errors import InputError
from manyways.models.foreign_vocabularies import ListedVocabulary, TokenizerVocabulary
from manyways.models.integrity import runtime_problem
from manyways.models.manifest import FORMAT_VERSION, Manifest, VocabularyEntry
from manyways.models.migration import upgraded
from manyways.models.recipe import Recipe, make_recipe
from manyways.models.trimmed_vocabulary import TrimmedVocabulary
from manyways.models.vocabulary import SentencePieceVocabulary, Vocabularies, Vocabulary
from manyways.storage import PathLike, check_format_version, write_file
from manyways.text.languages import LanguagePair

# The folder inside a CTranslate2 export that holds what else translating needs.
IN_AN_EXPORT = "manyways"
_LARGE_BYTES = 40_000_000
_FOREIGN_KINDS = {
    kind.suffix: kind for kind in (TokenizerVocabulary, ListedVocabulary, TrimmedVocabulary)
}
_VOCABULARY_FILES = [
    name + suffix
    for name in ("vocabulary", "source-vocabulary", "target-vocabulary")
    for suffix in (SentencePieceVocabulary.suffix, *_FOREIGN_KINDS)
]


class ModelFolder:
    """The paths and the contents of a model's folder, which need not exist yet."""

    is_export = False

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.manifest_file = self.path / "model.json"
        self.weights_file = self.path / "weights.safetensors"
        self.pretrained_config_file = self.path / "pretrained-config.json"
        self.runtime_folder = self.path / "runtime"
        self.shortlist_file = self.runtime_folder / "vmap.txt"
        self.card_file = self.path / "README.md"
        self.curve_file = self.path / "learning-curve.svg"
        self.checkpoint_folder = self.path / "checkpoint"
        self.start_folder = self.path / ".start"
        self.pairs_folder = self.path / "pairs"
        names = {"training": "training.tsv.gz", "validation": "validation.tsv.gz"}
        names["index"] = "index.json"
        self.pairs_files = {part: self.pairs_folder / name for part, name in names.items()}
        self.reverse_folder = self.path / "reverse"
        self.profile_file = self.path / "text-profile.safetensors"
        # Under --overwrite: the new model while it is trained, and while it is moved into place.
        self.staging_folder = self.path / ".training"
        self.replacement_folder = self.path / ".replacement"

    @classmethod
    def open(cls, path: PathLike) -> "ModelFolder":
        """Open a model that is ready to translate, or say what is wrong with it."""
        folder = cls(path)
        if (folder.path / "model.bin").is_file() and not folder.manifest_file.exists():
            folder = _ExportedFolder(path)
        if folder.replacement_folder.is_dir():
            folder = cls(folder.replacement_folder)
        if folder.manifest.outcome is None and not (folder.runtime_folder / "model.bin").exists():
            raise InputError(f"{folder} has no model yet. Run its train command again.")
        if problem := runtime_problem(folder.runtime_folder, folder.vocabularies):
            raise folder.damaged(problem)
        return folder

    def __str__(self) -> str:
        return str(self.path)

    def damaged(self, problem: object) -> InputError:
        return InputError(f"The model in {self} is damaged ({problem}). Copy the folder again.")

    @cached_property
    def manifest(self) -> Manifest:
        if not self.manifest_file.is_file():
            raise InputError(
                f"{self} is not a model folder: it has no model.json. "
                "Name a folder that `manyways train --out` wrote."
            )
        try:
            stored = json.loads(self.manifest_file.read_bytes())
            check_format_version(self, stored["format_version"], FORMAT_VERSION)
            return Manifest.model_validate(upgraded(stored))
        except (ValueError, KeyError, TypeError):
            raise self.damaged("model.json cannot be read") from None

    @property
    def is_ours(self) -> bool:
        """Whether manyways wrote its `model.json`, which may since have been damaged."""
        with suppress(OSError), self.manifest_file.open("rb") as file:
            return bool(re.search(rb'"written_by":\s*"manyways ', file.read(1 << 20)))
        return False

    def model_paths(self) -> list[Path]:
        """Where the model may have files, apart from its manifest, pairs and checkpoints."""
        parts = {self.reverse_folder.name} if ModelFolder(self.reverse_folder).is_ours else set()
        with suppress(InputError):
            parts |= set(self.manifest.parts.values())
        return [
            *(self.runtime_folder, self.weights_file, self.pretrained_config_file),
            *(self.profile_file, self.card_file, self.curve_file),
            *(self.path / name for name in _VOCABULARY_FILES),
            *(path for path in self.path.iterdir() if path.name in parts),
        ]

    def add_part(self, role: str) -> None:
        """Record a sub-model, once the folder of that name is whole."""
        parts = self.manifest.parts | {role: role}
        self.write_manifest(self.manifest.model_copy(update={"parts": parts}))

    def write_manifest(self, manifest: Manifest) -> None:
        write_file(self.manifest_file, manifest.model_dump_json(indent=2) + "\n")
        self.manifest = manifest

    @property
    def languages(self) -> LanguagePair:
        return LanguagePair(self.manifest.source_language, self.manifest.target_language)

    @property
    def other_direction(self) -> "ModelFolder | None":
        return ModelFolder.open(self.reverse_folder) if "reverse" in self.manifest.parts else None

    @cached_property
    def recipe(self) -> Recipe:
        """The settings that the model was trained with, for training it further."""
        stored = self.manifest.recipe
        return make_recipe({key: stored[key] for key in stored.keys() & Recipe.model_fields})

    @cached_property
    def vocabularies(self) -> Vocabularies:
        source_entry, target_entry = (
            self.manifest.source_vocabulary,
            self.manifest.target_vocabulary,
        )
        source = self._read_vocabulary(source_entry)
        if source_entry == target_entry:
            return Vocabularies(source, source)
        if source_entry.file == target_entry.file:
            return Vocabularies(source, source.with_prefix(target_entry.prompt, target_entry.lead))
        return Vocabularies(source, self._read_vocabulary(target_entry))

    def _read_vocabulary(self, entry: VocabularyEntry) -> Vocabulary:
        try:
            stored = (self.path / entry.file).read_bytes()
            vocabulary: Vocabulary
            if kind := _FOREIGN_KINDS.get("".join(Path(entry.file).suffixes)):
                vocabulary = kind(stored, entry.size, entry.start, entry.end, entry.unknown)
            else:
                vocabulary = SentencePieceVocabulary(stored)
        except (OSError, RuntimeError, ValueError, KeyError, zlib.error):
            raise self.damaged(f"{entry.file} cannot be read") from None
        return vocabulary.with_prefix(entry.prompt, entry.lead)

    def write_vocabularies(self, vocabularies: Vocabularies) -> None:
        entries = vocabulary_entries(vocabularies)
        for entry, side in zip(entries, (vocabularies.source, vocabularies.target), strict=True):
            write_file(self.path / entry.file, side.stored)

    @property
    def runtime_files(self) -> list[Path]:
        """The files that translating needs."""
        entries = (self.manifest.source_vocabulary, self.manifest.target_vocabulary)
        vocabularies = sorted({self.path / entry.file for entry in entries})
        profile = [self.profile_file] if self.profile_file.exists() else []
        runtime = sorted(filter(Path.is_file, self.runtime_folder.iterdir()))
        return [self.manifest_file, *vocabularies, *profile, *runtime]

    @property
    def runtime_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.runtime_files)

    @property
    def is_large(self) -> bool:
        """Whether its runtime is well over the size of a student's."""
        return (self.runtime_folder / "model.bin").stat().st_size >= _LARGE_BYTES

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights and vocabularies, which stays when the folder is moved."""
        if not self.weights_file.is_file():
            raise self.damaged(f"{self.weights_file.name} is missing")
        with self.weights_file.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        for side in (self.vocabularies.source, self.vocabularies.target):
            digest.update(side.stored + repr((side.prompt, side.lead)).encode())
        return digest.hexdigest()[:16]


class _ExportedFolder(ModelFolder):
    """A CTranslate2 export. It translates, but has no weights to train."""

    is_export = True

    def __init__(self, path: PathLike) -> None:
        super().__init__(Path(path, IN_AN_EXPORT))
        self.runtime_folder = Path(path)
        self.shortlist_file = self.runtime_folder / self.shortlist_file.name
        if not self.manifest_file.is_file():
            raise InputError(
                f"{self} is a CTranslate2 model without the folder {IN_AN_EXPORT} that `manyways "
                "export` puts into it. Name the model that it was made from, or export that again."
            )

    def __str__(self) -> str:
        return str(self.runtime_folder)

    def damaged(self, problem: object) -> InputError:
        if self.weights_file.name not in str(problem):
            return super().damaged(problem)
        return InputError(
            f"{self} is a CTranslate2 export, which only translates. Name the model that it was "
            "made from."
        )


def vocabulary_entries(vocabularies: Vocabularies) -> tuple[VocabularyEntry, VocabularyEntry]:
    def entry(side: str, vocabulary: Vocabulary) -> VocabularyEntry:
        is_shared = vocabularies.source.stored == vocabularies.target.stored
        name = "vocabulary" if is_shared else f"{side}-vocabulary"
        return VocabularyEntry(
            file=name + vocabulary.suffix,
            size=len(vocabulary),
            start=vocabulary.start,
            end=vocabulary.end,
            unknown=vocabulary.unknown,
            prompt=vocabulary.prompt,
            lead=vocabulary.lead,
        )

    return entry("source", vocabularies.source), entry("target", vocabularies.target)
