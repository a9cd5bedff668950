"""Sockeye and Marian: how to install them, and how to give them a network and its text.

Both get residual dropout only, label smoothing of 0.1, Adam, pre-norm layers and tied embeddings.
"""

import os
import subprocess
import sys
import venv
from collections.abc import Iterable
from pathlib import Path

import torch

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabulary
from manyways.storage import cache_folder

LONGEST_SENTENCE = 128


def _programs(name: str, *installs: list[str]) -> Path:
    folder = cache_folder() / "peers" / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not (folder / ".installed").exists():
        venv.create(folder, with_pip=True)
        for arguments in installs:
            install = [programs / "python", "-m", "pip", "install", "--quiet", *arguments]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / ".installed").touch()
    return programs


def sockeye_python() -> str:
    torch_version = torch.__version__.partition("+")[0]
    needs = [f"torch=={torch_version}", "numpy==1.26.*", "pyyaml", "sacrebleu", "packaging"]
    return str(_programs("sockeye", needs, ["--no-deps", "sockeye==3.1.34"]) / "python")


def marian_program() -> str:
    return str(_programs("marian", ["pymarian==1.12.42"]) / "pymarian")


def environment(threads: int) -> dict[str, str]:
    """Sockeye takes its thread count from here. All keep freed memory, as manyways does."""
    counts = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    memory = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
    return os.environ | counts | memory


def write_pieces(path: Path, texts: Iterable[str], vocabulary: Vocabulary) -> None:
    encoded = vocabulary.encode(list(texts))
    lines = (" ".join(vocabulary.pieces[piece] for piece in ids[:-1]) for ids in encoded)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def sockeye_options(recipe: Recipe) -> list[str]:
    """For the files `source` and `target`. It has no bfloat16 training on a CPU."""
    tying = "src_trg_softmax --shared-vocab" if recipe.joint_vocabulary else "trg_softmax"
    return f"""
        --source source --target target --output sockeye --use-cpu --decode-and-evaluate 0
        --num-layers {recipe.encoder_layers}:{recipe.decoder_layers}
        --transformer-model-size {recipe.width} --num-embed {recipe.width}
        --transformer-feed-forward-num-hidden {recipe.feed_forward_width}
        --transformer-attention-heads {recipe.heads} --weight-tying-type {tying}
        --transformer-dropout-prepost {recipe.dropout} --transformer-dropout-attention 0
        --transformer-dropout-act 0 --label-smoothing 0.1 --optimizer adam
        --batch-type word --batch-size {recipe.batch_tokens} --batch-sentences-multiple-of 1
        --bucket-width 4 --max-seq-len {LONGEST_SENTENCE}
    """.split()


def marian_options(recipe: Recipe, threads: int) -> list[str]:
    """For the files `source` and `target`."""
    tying = "--vocabs source.yml target.yml --tied-embeddings"
    if recipe.joint_vocabulary:
        tying = "--vocabs joint.yml joint.yml --tied-embeddings-all"
    return f"""
        --train-sets source target {tying} --model marian.npz
        --cpu-threads {threads} --sync-sgd --workspace 3000 --type transformer
        --enc-depth {recipe.encoder_layers} --dec-depth {recipe.decoder_layers}
        --dim-emb {recipe.width} --transformer-dim-ffn {recipe.feed_forward_width}
        --transformer-heads {recipe.heads} --transformer-ffn-activation relu
        --transformer-preprocess n --transformer-postprocess da --transformer-postprocess-top n
        --transformer-dropout {recipe.dropout} --label-smoothing 0.1 --optimizer adam
        --max-length {LONGEST_SENTENCE} --mini-batch-words {recipe.batch_tokens}
        --maxi-batch 1000 --maxi-batch-sort trg --cost-type ce-sum --seed 1
    """.split()
