"""A paraphraser: one model of the target language, or two translators as a round trip."""

from dataclasses import dataclass
from pathlib import Path

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.vocabulary import Vocabulary
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, base_language, language_tag
from manyways.translation.translator import Translator

# A path of twice this length still fits the 512 positions of the smallest networks.
LONGEST_REFERENCE = 250
USUAL_LANGUAGE = "en"
AUTOMATIC = "auto"
_AUTOMATIC_MODEL = "google/flan-t5-small"
_AUTOMATIC_PROMPT = "Rewrite this sentence in different words: "


@dataclass(frozen=True)
class Teacher:
    """A paraphraser.

    `writer` samples the paraphrases. In a round trip it reads `outward`'s best translation. One
    that `keeps_to_reference` samples nothing, and only says what else could come at each piece.
    """

    writer: ModelFolder
    outward: ModelFolder | None = None
    keeps_to_reference: bool = False

    def __str__(self) -> str:
        return f"{self.outward},{self.writer}" if self.outward else str(self.writer)

    @property
    def language(self) -> str:
        return self.writer.manifest.target_language

    @property
    def vocabulary(self) -> Vocabulary:
        return self.writer.vocabularies.target

    @property
    def fingerprint(self) -> str:
        models = (self.outward.fingerprint if self.outward else "") + self.writer.fingerprint
        return models + (AUTOMATIC if self.keeps_to_reference else "")

    def inputs(self, references: list[str], threads: int | None) -> list[str]:
        """What the writer reads."""
        if self.outward is None:
            return references
        return Translator(self.outward.path, threads=threads).translate(references)

    def can_paraphrase(self, references: list[str]) -> list[bool]:
        """Say which references it can spell. With others, it would teach the loss of letters."""
        return [
            len(pieces) <= LONGEST_REFERENCE and self.vocabulary.decode(pieces) == text
            for text, pieces in zip(references, self.vocabulary.encode(references), strict=True)
        ]


def automatic_teacher(languages: LanguagePair) -> Teacher:
    """Open the teacher that needs no paraphrase data: the default parent, asked to reword."""
    if USUAL_LANGUAGE not in (base_language(languages.source), base_language(languages.target)):
        raise InputError(
            f"--paraphraser {AUTOMATIC} rewords only English. Name a paraphraser of "
            f"{languages.target}, or leave out --paraphraser."
        )
    model = open_model(_AUTOMATIC_MODEL, USUAL_LANGUAGE, USUAL_LANGUAGE, _AUTOMATIC_PROMPT)
    return Teacher(model, keeps_to_reference=True)


def open_teacher(
    name: PathLike, language: str | None, prompt: str | None = None, otherwise: str | None = None
) -> Teacher:
    """Open a paraphraser.

    `name` is a MODEL, or `THERE,BACK`. `language` is that of the text, where it is known.

    A teacher of the language `otherwise` will do too.
    """
    outward_name, comma, back_name = str(name).partition(",")
    if comma and not Path(name).exists():
        if prompt is not None or is_hugging_face(outward_name) or is_hugging_face(back_name):
            raise InputError(
                f"In the round trip {name}, both must be model folders, which keep their own "
                "prompts. Make each with `manyways train` or `manyways import`."
            )
        outward = ModelFolder.open(outward_name)
        teacher = Teacher(open_model(back_name, outward.manifest.target_language), outward)
    else:
        usual = otherwise if otherwise and base_language(otherwise) == USUAL_LANGUAGE else language
        chosen = (usual or USUAL_LANGUAGE) if is_hugging_face(name) else None
        teacher = Teacher(open_model(name, chosen, chosen, prompt))
    reads = (teacher.outward or teacher.writer).manifest.source_language
    wanted = language_tag(language) if language else teacher.language
    own = {base_language(reads), base_language(teacher.language)}
    if own not in ({base_language(wanted)}, {base_language(otherwise or wanted)}):
        raise InputError(
            f"{name} turns {reads} into {teacher.language}, so it cannot paraphrase. Give a model "
            f"trained with --from {wanted} --to {wanted}, or two translators as THERE,BACK."
        )
    return teacher
