"""`manyways.import_model`: a Hugging Face model or a fairseq checkpoint, as a model folder."""

from pathlib import Path

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Lengths
from manyways.models.recipe import Recipe
from manyways.networks.fairseq import find_checkpoint, load_fairseq
from manyways.networks.hugging_face import load_hugging_face
from manyways.networks.storage import begin_folder, publish_network
from manyways.scoring.verdicts import CAUTION
from manyways.storage import PathLike, new_folder, write_file
from manyways.text.languages import LanguagePair, is_unspaced
from manyways.translation.shortlist import shortlist_by_probing

# Twice this ratio of this length stays within the 512 positions of the smallest networks.
_LONGEST_SOURCE, _PIECES_RATIO = 150, 1.5
_BYTES_IN_A_PIECE = 5
_WORDS_RATIO, _CHARACTERS_IN_A_WORD = 1.0, 5


def import_model(
    source: PathLike,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    prompt: str | None = None,
) -> Path:
    """Convert a Hugging Face name or folder, or a fairseq checkpoint, into the folder `out`."""
    languages = LanguagePair.of(source_language, target_language)
    with new_folder(Path(out)) as staging:
        _import(source, languages, prompt, ModelFolder(staging))
    return Path(out)


def _import(
    source: PathLike, languages: LanguagePair, prompt: str | None, folder: ModelFolder
) -> None:
    if ModelFolder(source).manifest_file.exists():
        raise InputError(f"{source} is a model folder already. Use it as it is.")
    if checkpoint := find_checkpoint(Path(source)):
        if prompt:
            raise InputError("A fairseq checkpoint takes no prompt. Leave out --prompt.")
        network, recipe = load_fairseq(checkpoint, languages)
    else:
        network, recipe = load_hugging_face(str(source), languages, prompt), Recipe(dropout=0.0)
    words_ratio = _WORDS_RATIO * (_CHARACTERS_IN_A_WORD if is_unspaced(languages.target) else 1)
    spells_bytes = (
        len(network.vocabularies.source) < 400 and "<0x41>" in network.vocabularies.source.ids
    )
    lengths = Lengths(
        longest_source=_LONGEST_SOURCE * (_BYTES_IN_A_PIECE if spells_bytes else 1),
        pieces_ratio=_PIECES_RATIO,
        words_ratio=words_ratio,
    )
    name = Path(source).resolve().name if Path(source).exists() else str(source)
    origins = {"import": name}
    begin_folder(folder, network, languages, recipe, lengths, request=origins, origins=origins)
    publish_network(network, folder)
    if languages.source != languages.target:
        shortlist_by_probing(folder, network.output_layer()[0].detach().numpy())
    card = f"# {name}, from {languages}\n\nImported unchanged. The original's licence holds.\n"
    card += f"\n{CAUTION}\n"
    write_file(folder.card_file, card)
