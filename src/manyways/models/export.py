"""`manyways.export`: a model to share, or in a form that other programs load."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceNormalizer, set_min_log_level
from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.errors import InputError, nearest_name
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.sentencepiece_form import as_sentencepiece
from manyways.models.sharing import copy_to_share
from manyways.models.text_profile import profile_of
from manyways.models.vocabulary import Vocabulary
from manyways.storage import PathLike, new_folder, replacing
from manyways.text.typography import APOSTROPHES
from manyways.text.varieties import argos_code, variety_name

# Spaces, hyphens, quotation marks, invisible characters but for joiners, and ligatures.
_TYPED_IN_SEVERAL_WAYS = (
    APOSTROPHES
    + "\xa0\xad´"
    + "".join(map(chr, [*range(0x2000, 0x200C), *range(0x200E, 0x2070), *range(0xFB00, 0xFB07)]))
)
FORMATS = ("manyways", "ctranslate2", "argos")


def export(
    model: PathLike,
    *,
    format: str,
    out: PathLike,
    source_language: str | None = None,
    target_language: str | None = None,
    prompt: str | None = None,
) -> Path:
    """Write a model without the user's text: as a model folder, for CTranslate2, or for Argos."""
    if format not in FORMATS:
        raise InputError(f"'{format}' is not a format to export. {nearest_name(format, FORMATS)}")
    if format == "manyways" and not (source_language or target_language or is_hugging_face(model)):
        folder = ModelFolder.open(model)  # Of any kind, also one that does not translate.
    else:
        folder = open_model(model, source_language, target_language, prompt)
    if format != "argos":
        with new_folder(Path(out)) as staging:
            (copy_to_share if format == "manyways" else _write_ctranslate2)(folder, staging)
    elif os.path.lexists(out):
        raise InputError(f"{out} already exists. Choose another name.")
    else:
        _write_argos(folder, Path(out))
    return Path(out)


def _pieces(vocabulary: Vocabulary, ids: Iterable[int]) -> list[str]:
    return [vocabulary.pieces[number] for number in ids]


def _source_tokenizer(folder: ModelFolder) -> bytes | None:
    """The source's SentencePiece model, which also reads `’` and the like as training did."""
    if (stored := as_sentencepiece(folder.vocabularies.source)) is None:
        return None
    normalise, model = profile_of(folder).source.normalise, proto.ModelProto.FromString(stored)
    # A table cannot look around a character, so it holds what each becomes inside a word.
    spelt = {each: normalise(f"a{each}a")[1:-1] for each in _TYPED_IN_SEVERAL_WAYS}
    if rules := {typed: plain for typed, plain in spelt.items() if typed != plain}:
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


def _write_ctranslate2(folder: ModelFolder, path: Path) -> None:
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
    readme = f"{title}\n\nIn this folder:\n\n```python\n{code}\n```\n\n{note}"
    (path / "README.md").write_text(readme.rstrip() + "\n", encoding="utf-8")


def _write_argos(folder: ModelFolder, path: Path) -> None:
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
