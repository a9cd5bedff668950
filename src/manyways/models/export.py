"""A model's runtime as a plain CTranslate2 folder, or as an Argos package."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceNormalizer, set_min_log_level
from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.errors import InputError
from manyways.models.folder import IN_AN_EXPORT, ModelFolder
from manyways.models.sentencepiece_form import as_sentencepiece
from manyways.models.sharing import copy_description
from manyways.models.text_profile import profile_of
from manyways.models.vocabulary import Vocabulary
from manyways.storage import replacing
from manyways.text.varieties import argos_code, variety_name

FORMATS = ("manyways", "transformers", "ctranslate2", "argos")


def _pieces(vocabulary: Vocabulary, ids: Iterable[int]) -> list[str]:
    return [vocabulary.pieces[number] for number in ids]


def _source_tokenizer(folder: ModelFolder) -> bytes | None:
    """The source's SentencePiece model, which also reads `’` and the like as training did."""
    if (stored := as_sentencepiece(folder.vocabularies.source)) is None:
        return None
    model = proto.ModelProto.FromString(stored)
    # A table cannot look around a character, so it holds what each becomes inside a word.
    if rules := profile_of(folder).source.typography.spellings_in_a_word():
        if model.normalizer_spec.precompiled_charsmap:
            rules = dict(SentencePieceNormalizer(model_proto=stored).Decompile()) | rules
        set_min_log_level(1)
        table = SentencePieceNormalizer(norm_map=list(rules.items())).serialized_normalizer_spec()
        compiled = proto.NormalizerSpec.FromString(table).precompiled_charsmap
        model.normalizer_spec.precompiled_charsmap = compiled
    return model.SerializeToString()


def _copy_runtime(folder: ModelFolder, path: Path) -> list[str]:
    """Copy the runtime, set to add a source's special pieces. Returns those it cannot add."""
    shutil.copytree(folder.runtime_folder, path, dirs_exist_ok=True)
    config = json.loads((path / "config.json").read_bytes()) | {"add_source_eos": True}
    opening = _pieces(folder.vocabularies.source, folder.vocabularies.source.opening)
    if len(opening) == 1:
        config |= {"add_source_bos": True, "bos_token": opening.pop()}
    (path / "config.json").write_text(json.dumps(config, indent=2), encoding="utf-8")
    return opening


def write_ctranslate2(folder: ModelFolder, path: Path) -> None:
    """Fill the folder `path`. Its README shows how CTranslate2 alone runs it."""
    copy_description(folder, path / IN_AN_EXPORT)
    opening, sides = _copy_runtime(folder, path), folder.vocabularies
    prefix = _pieces(sides.target, sides.target.lead)
    source, target = _source_tokenizer(folder), as_sentencepiece(sides.target)
    if source and target:
        (path / "source.spm").write_bytes(source)
        (path / "target.spm").write_bytes(target)
        library = "sentencepiece"
        cut = 'sentencepiece.SentencePieceProcessor("source.spm").encode(text, out_type=str)'
        join = 'sentencepiece.SentencePieceProcessor("target.spm").decode_pieces(written)'
    else:
        (path / "tokenizer.json").write_bytes(getattr(sides.source, "whole", sides.source).stored)
        library, tokenizer = "tokenizers", 'tokenizers.Tokenizer.from_file("tokenizer.json")'
        cut = f"{tokenizer}.encode(text, add_special_tokens=False).tokens"
        join = f"{tokenizer}.decoder.decode(written)"
    options = f", [{prefix!r}]" * bool(prefix) + f", beam_size={folder.manifest.decoding.beam}"
    usage = [
        f"import ctranslate2, {library}\n",
        'text = input("A sentence: ")',
        f"pieces = {f'{opening!r} + ' * bool(opening)}{cut}",
        f'(result,) = ctranslate2.Translator(".").translate_batch([pieces]{options})',
        f"written = result.hypotheses[0]{f'[{len(prefix)}:]' * bool(prefix)}",
        f"print({join})",
    ]
    manifest, code = folder.manifest, "\n".join(usage)
    title = f"# CTranslate2 model from {manifest.source_language} to {manifest.target_language}"
    note = "For large batches, `use_vmap=True` is faster.\n" * folder.shortlist_file.exists()
    note += "`manyways translate FOLDER FILE` runs it too, and protects numbers, names and fields."
    readme = f"{title}\n\nIn this folder:\n\n```python\n{code}\n```\n\n{note}"
    (path / "README.md").write_text(readme.rstrip() + "\n", encoding="utf-8")


def write_argos(folder: ModelFolder, path: Path) -> None:
    """Write the package `path`."""
    # Argos cuts and joins with one model. Target pieces that it lacks pass through its joining.
    sides, manifest = folder.vocabularies, folder.manifest
    if (tokenizer := _source_tokenizer(folder)) is None or len(sides.source.opening) > 1:
        need = "needs a prompt" if tokenizer else "has no SentencePiece vocabulary"
        remedy = "Distil it first, or export" if tokenizer else "Export"
        raise InputError(
            f"{folder} {need}, so Argos cannot run it. {remedy} it with --format ctranslate2."
        )
    metadata = {"package_version": "1.0", "argos_version": "1.9.0"}
    for side, code in (("from", manifest.source_language), ("to", manifest.target_language)):
        metadata |= {f"{side}_code": argos_code(code), f"{side}_name": variety_name(code)}
    if prefix := _pieces(sides.target, sides.target.lead):
        metadata["target_prefix"] = prefix[0]
    top = f"translate-{metadata['from_code']}_{metadata['to_code']}-1_0"
    with (
        tempfile.TemporaryDirectory() as runtime,
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        _copy_runtime(folder, Path(runtime))
        archive.writestr(f"{top}/metadata.json", json.dumps(metadata, indent=2))
        archive.writestr(f"{top}/sentencepiece.model", tokenizer)
        if folder.card_file.exists():
            archive.write(folder.card_file, f"{top}/README.md")
        for file in sorted(Path(runtime).iterdir()):
            archive.write(file, f"{top}/model/{file.name}")
