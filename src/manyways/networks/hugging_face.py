"""Loading a Hugging Face encoder-decoder, with the prompt or language tags that it needs."""

import warnings
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.decoders import ByteFallback
from tokenizers.models import BPE

from manyways.errors import InputError
from manyways.models.foreign_vocabularies import ListedVocabulary, TokenizerVocabulary
from manyways.models.language_tags import LANGUAGE_TAG, retagged, tag_for, tags_of
from manyways.models.shape import HUGGING_FACE_TYPES
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.networks.downloads import local_copy
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import hugging_face_shape, renamed
from manyways.text.languages import (
    LanguagePair,
    base_language,
    best_matches,
    english_name,
    known_tag,
)

_NEVER = -1e4

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_hugging_face(
    name: str, languages: LanguagePair, prompt: str | None = None, for_training: bool = False
) -> Transformer:
    """Load a network from a name or a folder. No code that comes with a model is ever run.

    A network `for_training` need not know the languages, and so may come with others' tags.
    """
    folder = local_copy(name)
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if hasattr(config, "manyways_prompt"):
            if config.model_type != "t5":
                raise InputError(
                    f"{name} was exported for transformers, and cannot be read back. Name the "
                    "model that it was made from, or a copy from `export --format manyways`."
                )
            prompt = config.manyways_prompt if prompt is None else prompt
        if config.model_type not in HUGGING_FACE_TYPES:
            raise InputError(
                f"{name} is a '{config.model_type}' model. Choose an encoder-decoder of one of "
                f"these types: {', '.join(HUGGING_FACE_TYPES)}. google/flan-t5-small is one."
            )
        with warnings.catch_warnings(action="ignore"):  # Marian's advises a package it never uses.
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        vocabularies = _with_prefixes(name, config, _vocabularies(config, tokenizer))
        if prompt is None:
            prompt = _usual_prompt(name, config, vocabularies.source, languages)
        source = vocabularies.source.with_prefix(prompt, vocabularies.source.lead)
        vocabularies = Vocabularies(source, vocabularies.target)
        if not for_training:
            _check_languages(name, tokenizer, languages)
            vocabularies = retagged(name, vocabularies, languages)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            folder, config=config, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} cannot be loaded ({str(error).splitlines()[0]}). Copy {folder} again, or "
            "delete it to download it again."
        ) from None
    if config.model_type == "marian":
        # Marian itself has no padding piece, so its logit was never trained to be low.
        model.final_logits_bias[0, config.pad_token_id] = _NEVER
    weights = renamed(dict(model.named_parameters()) | dict(model.named_buffers()))
    shape = hugging_face_shape(config.to_dict(), weights)
    return Transformer.with_weights(shape, vocabularies, weights)


def _vocabularies(config: Any, tokenizer: Any) -> Vocabularies:
    size, start, end = config.vocab_size, config.decoder_start_token_id, config.eos_token_id
    unknown = tokenizer.unk_token_id
    is_bytes = isinstance(tokenizer, transformers.ByT5Tokenizer)
    if is_bytes or hasattr(tokenizer, "backend_tokenizer"):
        stored = (_byte_tokenizer() if is_bytes else tokenizer.backend_tokenizer).to_str().encode()
        joint = TokenizerVocabulary(stored, size, start, end, unknown)
        return Vocabularies(joint, joint)

    def listed(model_file: str, ids: dict[str, int], rows: int) -> Vocabulary:
        by_number = {number: piece for piece, number in ids.items()}
        tags = {number for piece, number in ids.items() if LANGUAGE_TAG.fullmatch(piece)}
        specials = tags | {ids.get(piece, end) for piece in ("<s>", "<pad>")}
        pieces = [by_number.get(number) for number in range(rows)]
        stored = ListedVocabulary.pack(Path(model_file).read_bytes(), pieces, specials)
        return ListedVocabulary(stored, rows, start, end, unknown)

    if config.model_type == "marian":
        source_file, target_file = tokenizer.spm_files
        target_ids = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
        return Vocabularies(
            listed(source_file, tokenizer.encoder, size),
            listed(target_file, target_ids, config.decoder_vocab_size),
        )
    tagged = listed(tokenizer.spm_file, tokenizer.encoder | tokenizer.lang_token_to_id, size)
    return Vocabularies(tagged, tagged)


def _byte_tokenizer() -> Tokenizer:
    """Rebuild ByT5's tokenizer, which has no file: three special pieces, and then the bytes."""
    pieces = ["<pad>", "</s>", "<unk>", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer = Tokenizer(BPE({piece: n for n, piece in enumerate(pieces)}, [], byte_fallback=True))
    tokenizer.add_special_tokens(pieces[:3])
    tokenizer.decoder = ByteFallback()
    return tokenizer


def _with_prefixes(name: str, config: Any, bare: Vocabularies) -> Vocabularies:
    """Start each side as its family does. A language tag only holds the place of the right one."""
    source = target = list(tags_of(bare.source).values())[:1]
    if config.model_type == "bart":
        source = target = [config.bos_token_id]
    elif config.model_type in ("t5", "mt5"):
        source = target = []
    elif config.model_type == "marian" or _is_small100(name):
        target = []
    return Vocabularies(bare.source.with_prefix("", source), bare.target.with_prefix("", target))


def _is_small100(name: str) -> bool:
    """Whether it is SMaLL-100, whose configuration is M2M100's though it tags only the source."""
    return "small100" in Path(name).name.lower() or Path(name, "tokenization_small100.py").exists()


def _usual_prompt(name: str, config: Any, vocabulary: Vocabulary, languages: LanguagePair) -> str:
    source, target = base_language(languages.source), base_language(languages.target)
    if config.model_type != "t5" or source == target or "<0x41>" in vocabulary.pieces[:100]:
        return ""
    if "<2en>" in vocabulary.ids:  # MADLAD-400
        return f"{vocabulary.pieces[tag_for(name, vocabulary, languages.target)]} "
    return f"translate {english_name(source)} to {english_name(target)}: "


def _check_languages(name: str, tokenizer: Any, languages: LanguagePair) -> None:
    """Refuse other languages than those that an OPUS-MT model names. It may also name a group."""
    named = [getattr(tokenizer, f"{side}_lang", None) for side in ("source", "target")]
    for own, wanted in zip(named, (languages.source, languages.target), strict=True):
        # Groups have no tag (ROMANCE), or three letters (roa, mul).
        if own and len(known_tag(own) or "") == len("en") and not best_matches(wanted, [own]):
            raise InputError(
                f"{name} translates from {named[0]} to {named[1]}, not from {languages}. Choose "
                "another model, or teach this one with `train --parent`."
            )
