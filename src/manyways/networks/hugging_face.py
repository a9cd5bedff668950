"""Loading a Hugging Face encoder-decoder, with the prompt or language tags that it needs."""

import re
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers

from manyways.errors import InputError
from manyways.models.foreign_vocabularies import ListedVocabulary, TokenizerVocabulary
from manyways.models.shape import HUGGING_FACE_TYPES
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import hugging_face_shape, renamed
from manyways.text.languages import LanguagePair, base_language, best_matches, english_name

# M2M100's __de__, NLLB's deu_Latn, and the >>deu<< of an OPUS-MT model with several targets.
_LANGUAGE_TAG = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})|>>(\w+)<<")
_NEVER = -1e4

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_hugging_face(name: str, languages: LanguagePair, prompt: str | None = None) -> Transformer:
    """Load a network from a name or a folder. No code that comes with a model is ever run."""
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in HUGGING_FACE_TYPES:
            raise InputError(
                f"{name} is a '{config.model_type}' model. Choose an encoder-decoder of one of "
                f"these types: {', '.join(HUGGING_FACE_TYPES)}. google/flan-t5-small is one."
            )
        with warnings.catch_warnings(action="ignore"):  # Marian's advises a package it never uses.
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        vocabularies = _with_prefixes(
            name, config, _vocabularies(config, tokenizer), languages, prompt
        )
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, config=config, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a model folder, and could not be loaded from Hugging Face "
            f"({str(error).splitlines()[0]}) Check the name and the connection."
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
    if hasattr(tokenizer, "backend_tokenizer"):
        stored = tokenizer.backend_tokenizer.to_str().encode()
        joint = TokenizerVocabulary(stored, size, start, end, unknown)
        return Vocabularies(joint, joint)

    def listed(model_file: str, ids: dict[str, int], rows: int) -> Vocabulary:
        by_number = {number: piece for piece, number in ids.items()}
        tags = {number for piece, number in ids.items() if _LANGUAGE_TAG.fullmatch(piece)}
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


def _with_prefixes(
    name: str, config: Any, bare: Vocabularies, languages: LanguagePair, prompt: str | None
) -> Vocabularies:
    source_lead, target_lead = [], []
    if config.model_type == "bart":
        source_lead = target_lead = [config.bos_token_id]
    elif config.model_type == "marian":
        source_lead = _language_tag(name, bare.source, languages.target)
    elif config.model_type == "m2m_100":
        source_lead = _language_tag(name, bare.source, languages.source)
        target_lead = _language_tag(name, bare.target, languages.target)
    if prompt is None:
        prompt = _usual_prompt(config, languages)
    return Vocabularies(
        bare.source.with_prefix(prompt, source_lead), bare.target.with_prefix("", target_lead)
    )


def _usual_prompt(config: Any, languages: LanguagePair) -> str:
    source, target = base_language(languages.source), base_language(languages.target)
    if config.model_type != "t5" or source == target:
        return ""
    return f"translate {english_name(source)} to {english_name(target)}: "


def _language_tag(name: str, vocabulary: Vocabulary, language: str) -> list[int]:
    """The piece that names this language, or none in a model that has no such pieces."""
    tags = {
        match[match.lastindex or 0]: number
        for number, piece in enumerate(vocabulary.pieces)
        if (match := _LANGUAGE_TAG.fullmatch(piece))
    }
    labels = list(tags)
    matches = [labels[index] for index in best_matches(language, labels)]
    if tags and not matches:
        raise InputError(f"{name} does not know '{language}'. It has: {', '.join(labels)}.")
    if len(matches) > 1:
        raise InputError(
            f"{name} has several kinds of '{language}': {', '.join(matches)}. Name one of these."
        )
    return [tags[label] for label in matches]
