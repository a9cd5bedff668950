"""Hugging Face models that need no download."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from tests.support import PAIRS

TEXTS = [text for pair in PAIRS[:500] for text in pair]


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


def write_random_model(kind, folder):
    torch.manual_seed(0)
    tokenizer = bart_tokenizer() if kind == "bart" else t5_tokenizer()
    size = tokenizer.get_vocab_size() + 3
    if kind == "bart":
        shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
        sides = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in shape.items()}
        config = transformers.BartConfig(vocab_size=size, d_model=32, init_std=0.2, **sides)
        model = transformers.BartForConditionalGeneration(config)
        model.final_logits_bias.normal_()
    else:
        config = transformers.T5Config(
            vocab_size=size,
            d_model=32,
            d_kv=8,
            d_ff=64,
            num_layers=2,
            num_heads=2,
            decoder_start_token_id=0,
            feed_forward_proj="gated-gelu" if kind == "t5-untied" else "relu",
            tie_word_embeddings=kind == "t5",
        )
        model = transformers.T5ForConditionalGeneration(config)
        if kind == "t5-untied":
            model.lm_head.weight = torch.nn.Parameter(torch.randn(size, 32) * 0.2)
    model.save_pretrained(folder)
    specials = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(
        folder
    )
    return folder
