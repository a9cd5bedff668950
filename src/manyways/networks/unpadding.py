"""Sparing a Hugging Face network's linear layers the padding that its attention needs."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn

from manyways.networks.packing import BFLOAT16_ROW_MULTIPLE

# The encoder's layers read the source, and so do the keys and values of cross-attention.
_READS_SOURCE = re.compile(r"(^|\.)encoder\.|\.(EncDecAttention|encoder_attn)\.[kv]")
_IN_A_STACK = re.compile(r"(^|\.)(en|de)coder\.")


@contextmanager
def skipping_padding(model: nn.Module, source: Tensor, prefix: Tensor) -> Iterator[None]:
    """The masks say which places are real. Padded places get zeros, which nothing reads."""
    with ExitStack() as hooks:
        is_bfloat16 = next(model.parameters()).dtype == torch.bfloat16
        places = [real.flatten().nonzero()[:, 0] for real in (source, prefix)]
        for name, module in _outermost_by_piece(model):
            real, rows = (source, places[0]) if _READS_SOURCE.search(name) else (prefix, places[1])
            filler = -len(rows) % BFLOAT16_ROW_MULTIPLE if is_bfloat16 else 0
            if filler or len(rows) < real.numel():
                picks = nn.functional.pad(rows, (0, filler))
                hooks.enter_context(module.register_forward_pre_hook(partial(_gather, picks)))
                hooks.enter_context(module.register_forward_hook(partial(_spread, rows, real)))
        yield


def _outermost_by_piece(model: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    """Linear layers, and T5's feed-forward blocks as a whole."""
    for name, module in model.named_modules():
        is_linear = isinstance(module, nn.Linear) and "DenseReluDense" not in name
        if _IN_A_STACK.search(name) and (is_linear or name.endswith("DenseReluDense")):
            yield name, module


def _gather(rows: Tensor, _: nn.Module, arguments: tuple[Tensor]) -> Tensor:
    return arguments[0].flatten(0, 1).index_select(0, rows)


def _spread(rows: Tensor, real: Tensor, _: nn.Module, __: object, output: Tensor) -> Tensor:
    padded = output.new_zeros(real.numel(), output.shape[1])
    return padded.index_copy_(0, rows, output[: len(rows)]).unflatten(0, real.shape)
