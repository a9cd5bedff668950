"""Each fast or converted form of a network is held equal to a plain one."""

import copy

import ctranslate2
import numpy as np
import pytest
import torch
import transformers

from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.networks.conversion import write_runtime
from manyways.networks.decoding import CachedDecoding
from manyways.networks.dropout import Dropout
from manyways.networks.hugging_face import load_hugging_face
from manyways.networks.positions import sinusoids
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import renamed
from manyways.ragged import Ragged
from manyways.text.languages import LanguagePair
from manyways.training.objective import Targets, cross_entropy
from tests.hugging_face import load_or_skip, write_random_model
from tests.support import MICRO, PAIRS

SOURCES, TARGETS = (list(side) for side in zip(*PAIRS[:9], strict=True))


@pytest.fixture(scope="module", params=["joint", "separate"])
def native(request):
    source = target = learn_vocabulary(SOURCES + TARGETS, 500)
    if request.param == "separate":
        target = learn_vocabulary(TARGETS, 500)
    torch.manual_seed(0)
    shape = Shape.of_recipe(Recipe(**MICRO), joint_vocabulary=source is target)
    network = Transformer(shape, Vocabularies(source, target)).eval()
    with torch.no_grad():
        for weight in network.parameters():
            weight.add_(0.05 * torch.randn_like(weight))
    return network, network.vocabularies


@pytest.fixture(scope="module")
def pretrained(hugging_face_folder):
    network = load_hugging_face(str(hugging_face_folder), LanguagePair("es", "en")).eval()
    return network, network.vocabularies


def encoded(vocabularies):
    source = Ragged.of(vocabularies.source.encode(SOURCES))
    target = Ragged.of(vocabularies.target.encode(TARGETS))
    return source, target.shifted(vocabularies.target.start), target


def plain_transformer(network, source, prefix):
    """One sentence through PyTorch's own attention, with no packing."""
    width, heads = network.shape.width, network.shape.heads

    def embed(table, tokens):
        return table(torch.tensor(tokens)) * width**0.5 + sinusoids(len(tokens), network.shape)

    def attend(module, parts, causal=False):
        split = [part.unflatten(1, (heads, -1)).transpose(0, 1) for part in parts]
        mixed = torch.nn.functional.scaled_dot_product_attention(*split, is_causal=causal)
        return module.output(mixed.transpose(0, 1).flatten(1))

    def layers(stack, x, memory=None):
        for layer in stack:
            own, feed = layer.self_attention, layer.feed_forward
            x = x + attend(own, own.query_key_value(own.norm(x)).chunk(3, 1), memory is not None)
            if memory is not None:
                cross = layer.cross_attention
                parts = cross.query(cross.norm(x)), *cross.key_value(memory).chunk(2, 1)
                x = x + attend(cross, parts)
            x = x + feed.contract(feed.expand(feed.norm(x)).relu())
        return x

    memory = network.encoder_norm(layers(network.encoder, embed(network.source_embeddings, source)))
    states = layers(network.decoder, embed(network.target_embeddings, prefix), memory)
    return network.decoder_norm(states)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.1)])
def test_packed_batches_equal_single_sentences_in_values_and_gradients(native, dtype, tolerance):
    network, vocabularies = native
    source, prefix, _ = encoded(vocabularies)
    fast = copy.deepcopy(network).to(dtype)
    pairs = zip(source.lists(), prefix.lists(), strict=True)
    plain = torch.cat([plain_transformer(network, *pair) for pair in pairs])
    packed, direction = fast(source, prefix).float(), torch.randn_like(plain)
    expected = plain, *torch.autograd.grad(plain, list(network.parameters()), direction)
    actual = packed, *torch.autograd.grad(packed, list(fast.parameters()), direction)
    for found, wanted in zip(actual, expected, strict=True):
        assert (found - wanted).norm() <= tolerance * wanted.norm()


@torch.no_grad()
def check_cached_decoding(network, vocabularies):
    """Rows fork, change places and end at random, and each must still see only its own path."""
    source, chance = encoded(vocabularies)[0], np.random.default_rng(0)
    decoding, rows = CachedDecoding.start(network, source), np.arange(len(source))
    prefixes = np.full((len(rows), 1), vocabularies.target.start)
    for count in (14, 40, 35, 20, 20, 12, 12, 12, 12, 6, 3, 1, 1):
        whole = network(source.take(rows), Ragged.of(prefixes.tolist()))
        expected = whole.unflatten(0, prefixes.shape)[:, -1]
        states = decoding.step(torch.from_numpy(prefixes[:, -1]))
        torch.testing.assert_close(states, expected, atol=1e-4, rtol=1e-4)
        kept = chance.integers(len(rows), size=count)
        decoding.keep(torch.from_numpy(kept))
        pieces = chance.integers(5, len(vocabularies.target), (count, 1))
        rows, prefixes = rows[kept], np.hstack([prefixes[kept], pieces])


@torch.no_grad()
def check_runtime(network, vocabularies, folder):
    source, prefix, target = encoded(vocabularies)
    before = copy.deepcopy(network.weights())
    for quantization in ("int8", "float32"):
        (folder / quantization).mkdir()
        write_runtime(network, folder / quantization, quantization)
    torch.testing.assert_close(network.weights(), before, atol=0, rtol=0)
    results = ctranslate2.Translator(str(folder / "float32")).score_batch(
        [[vocabularies.source.pieces[piece] for piece in row] for row in source.lists()],
        [[vocabularies.target.pieces[piece] for piece in row[:-1]] for row in target.lists()],
    )
    ours = network.logits(network(source, prefix)).log_softmax(1)
    theirs = np.concatenate([result.log_probs for result in results])
    np.testing.assert_allclose(ours[np.arange(len(ours)), target.tokens], theirs, atol=2e-3)


def test_cached_decoding_equals_uncached(native):
    check_cached_decoding(*native)


def test_pretrained_cached_decoding_equals_uncached(pretrained):
    check_cached_decoding(*pretrained)


def test_the_runtime_gives_the_same_log_probabilities(native, tmp_path):
    check_runtime(*native, tmp_path)


def test_the_pretrained_runtime_gives_the_same_log_probabilities(pretrained, tmp_path):
    check_runtime(*pretrained, tmp_path)


def check_against_hugging_face(network, name):
    """Logits, loss and gradients of one packed batch, against its sentences one at a time."""
    original = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    if original.config.model_type == "marian":  # Hugging Face bans padding only as it generates.
        original.final_logits_bias[0, -1] = network.output_bias[-1]
    source, prefix, target = encoded(network.vocabularies)
    expected = torch.cat(
        [
            original(torch.tensor([one]), decoder_input_ids=torch.tensor([other])).logits[0]
            for one, other in zip(source.lists(), prefix.lists(), strict=True)
        ]
    )
    expected_loss = torch.nn.functional.cross_entropy(
        expected, torch.from_numpy(target.tokens), reduction="sum"
    )
    states = network(source, prefix)
    loss = cross_entropy(states, *network.output_layer(), [Targets.smoothed(target.tokens, 0)])
    torch.testing.assert_close(network.logits(states), expected, atol=2e-4, rtol=1e-4)
    torch.testing.assert_close(loss, expected_loss, atol=0, rtol=1e-5)
    (loss + expected_loss).backward()
    wanted = renamed({n: p.grad for n, p in original.named_parameters() if p.requires_grad})
    assert len(wanted) > 20
    if original.config.model_type == "marian":  # Its start piece is the padding, and not trained.
        network.target_embeddings.weight.grad[-1] = wanted["target_embeddings.weight"][-1]
    for key, gradient in wanted.items():
        assert (network.get_parameter(key).grad - gradient).norm() <= 1e-3 * gradient.norm(), key
    return expected_loss.item()


def test_logits_loss_and_gradients_equal_hugging_faces(pretrained, hugging_face_folder):
    check_against_hugging_face(copy.deepcopy(pretrained[0]), hugging_face_folder)


def test_mt5_does_not_scale_its_logits(tmp_path):
    folder = write_random_model("mt5", tmp_path / "mt5")
    network = load_hugging_face(str(folder), LanguagePair("es", "en")).eval()
    check_against_hugging_face(network, folder)
    check_runtime(network, network.vocabularies, tmp_path)


@pytest.mark.parametrize("name", ["google-t5/t5-small", "google/flan-t5-small"])
def test_real_t5_equals_hugging_faces_and_keeps_its_loss_in_bfloat16(name):
    network = load_or_skip(name).eval()
    expected = check_against_hugging_face(network, name)
    source, prefix, target = encoded(network.vocabularies)
    with torch.no_grad():
        states = network.bfloat16()(source, prefix)
        loss = cross_entropy(states, *network.output_layer(), [Targets.smoothed(target.tokens, 0)])
    assert loss.item() == pytest.approx(expected, rel=0.02)


@pytest.mark.filterwarnings("ignore:Recommended")
def test_text_is_cut_and_tagged_as_hugging_face_does(pretrained, hugging_face_folder):
    _, vocabularies = pretrained
    kind = hugging_face_folder.name
    tags = {"m2m100": ("es", "en"), "nllb": ("spa_Latn", "eng_Latn")}.get(kind, ())
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        hugging_face_folder, **dict(zip(("src_lang", "tgt_lang"), tags, strict=False))
    )
    before = ">>eng<< " if kind == "marian" else ""
    before = "translate Spanish to English: " if kind.startswith("t5") else before
    expected = tokenizer([before + text for text in SOURCES], text_target=TARGETS)
    assert vocabularies.source.encode(SOURCES) == expected["input_ids"]
    assert vocabularies.target.encode(TARGETS) == expected["labels"]
    assert [vocabularies.target.decode(ids) for ids in expected["labels"]] == TARGETS


def test_dropout_keeps_the_mean_and_changes_its_mask():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.3), torch.ones(400, 100)
    first, second = dropout(ones), dropout(ones, onto=ones) - 1
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)
