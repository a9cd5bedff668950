"""Small random models of Hugging Face's real classes, and real ones where they can be had."""

import json
import warnings

import pytest
import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from manyways import InputError
from manyways.networks.hugging_face import load_hugging_face
from manyways.text.languages import LanguagePair
from tests.support import PAIRS

TEXTS = [text for pair in PAIRS[:500] for text in pair]


def load_or_skip(name):
    try:
        return load_hugging_face(name, LanguagePair("es", "en"))
    except InputError as error:
        if "could not be loaded from Hugging Face" not in str(error):
            raise
        pytest.skip(f"{name} cannot be downloaded")


def t5_tokenizer():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    specials = ["<pad>", "</s>", "<unk>"]
    trainer = trainers.UnigramTrainer(
        vocab_size=200, special_tokens=specials, unk_token="<unk>", show_progress=False
    )
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", 1)]
    )
    return tokenizer


def bart_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def sentencepiece_file(path, texts):
    """Returns its pieces, in another order than its own, as fairseq and Marian list them."""
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=file, vocab_size=120, minloglevel=2
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return {model.id_to_piece(number) for number in range(3, 120)}


def numbered(pieces, folder):
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    return str(folder / "vocab.json")


def tokenizer_of(kind, folder):
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    if kind == "marian":
        files = folder / "source.spm", folder / "target.spm"
        pieces = sentencepiece_file(files[0], TEXTS[0::2]) | sentencepiece_file(
            files[1], TEXTS[1::2]
        )
        listed = ["</s>", "<unk>", ">>eng<<", ">>deu<<", ">>spa<<", *sorted(pieces), "<pad>"]
        return transformers.MarianTokenizer(*map(str, files), numbered(listed, folder))
    if kind == "m2m100":
        file = folder / "sentencepiece.bpe.model"
        listed = [*specials, *sorted(sentencepiece_file(file, TEXTS))]
        return transformers.M2M100Tokenizer(numbered(listed, folder), str(file))
    if kind == "nllb":
        learnt = Tokenizer(models.BPE())
        learnt.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.BpeTrainer(vocab_size=200, special_tokens=specials, show_progress=False)
        learnt.train_from_iterator(TEXTS, trainer)
        model = json.loads(learnt.to_str())["model"]
        return transformers.NllbTokenizer(model["vocab"], list(map(tuple, model["merges"])))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bart_tokenizer() if kind == "bart" else t5_tokenizer(),
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
    )


def model_of(kind, size):
    shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    sides = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in shape.items()}
    sides |= {"d_model": 32, "init_std": 0.2}
    if kind == "bart":
        config = transformers.BartConfig(vocab_size=size + 3, **sides)
    elif kind == "marian":
        last = size - 1
        ids = {"pad_token_id": last, "decoder_start_token_id": last, "eos_token_id": 0}
        config = transformers.MarianConfig(
            vocab_size=size, activation_function="swish", scale_embedding=True, **sides, **ids
        )
    elif kind in ("m2m100", "nllb"):
        config = transformers.M2M100Config(vocab_size=size + 108, **sides)
    else:
        config = (transformers.MT5Config if kind == "mt5" else transformers.T5Config)(
            vocab_size=size + 3,
            d_model=32,
            d_kv=8,
            d_ff=64,
            num_layers=2,
            num_decoder_layers=2,
            num_heads=2,
            decoder_start_token_id=0,
            feed_forward_proj="relu" if kind == "t5" else "gated-gelu",
            tie_word_embeddings=kind == "t5",
        )
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if kind in ("t5-untied", "mt5"):
        model.lm_head.weight = torch.nn.Parameter(torch.randn(size + 3, 32) * 0.2)
    with torch.no_grad():  # So that no norm or bias can be mistaken for another.
        for weight in (weight for weight in model.parameters() if weight.ndim == 1):
            weight.add_(0.1 * torch.randn_like(weight))
    if kind in ("bart", "marian"):
        model.final_logits_bias.normal_()
    return model


def write_random_model(kind, folder):
    torch.manual_seed(0)
    folder.mkdir()
    with warnings.catch_warnings(action="ignore"):
        tokenizer = tokenizer_of(kind, folder)
    tokenizer.save_pretrained(folder)
    model_of(kind, len(tokenizer)).save_pretrained(folder)
    return folder
