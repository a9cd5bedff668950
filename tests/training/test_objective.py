import numpy as np
import pytest
import torch

from manyways.training.objective import Targets, cross_entropy
from tests.support import dense

PIECES, WIDTH, ROWS = 5000, 8, 300


def targets_of(kind):
    if kind == "smoothed":
        return Targets.smoothed(np.random.default_rng(0).integers(PIECES, size=ROWS), 0.2)
    if kind == "whole":
        return Targets(None, torch.randn(ROWS, PIECES).softmax(1))
    # Pieces repeat, as they do after the bridge, and totals differ, as weights make them.
    return Targets(torch.randint(20, (ROWS, 16)), torch.rand(ROWS, 16) / 8)


@pytest.mark.parametrize(
    "kinds", [["smoothed"], ["sparse"], ["whole"], ["smoothed", "whole", "sparse"]]
)
def test_the_loss_and_its_gradients_equal_the_formula(kinds):
    torch.manual_seed(0)
    targets = [targets_of(kind) for kind in kinds]
    states = torch.randn(ROWS * len(kinds), WIDTH, requires_grad=True)
    weight, bias = torch.randn(PIECES, WIDTH, requires_grad=True), torch.randn(PIECES)

    p_teacher = torch.from_numpy(np.concatenate([dense(part, PIECES) for part in targets]))
    p_student = (states @ weight.T + bias).double().softmax(1)
    formula = -(p_teacher * p_student.log()).sum()

    loss = cross_entropy(states, weight, bias, targets)
    assert loss.item() == pytest.approx(formula.item(), rel=1e-5)
    torch.testing.assert_close(
        torch.autograd.grad(loss * 0.5, [states, weight]),
        torch.autograd.grad(formula * 0.5, [states, weight]),
        atol=1e-4,
        rtol=1e-4,
    )


def test_smoothing_is_pytorchs():
    states, weight, tokens = torch.randn(7, WIDTH), torch.randn(30, WIDTH), np.arange(7)
    expected = torch.nn.functional.cross_entropy(
        states @ weight.T, torch.from_numpy(tokens), label_smoothing=0.2, reduction="sum"
    )
    loss = cross_entropy(states, weight, None, [Targets.smoothed(tokens, 0.2)])
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize("offset", [-200.0, 200.0])
def test_logits_beyond_the_range_of_exp_change_nothing(offset):
    torch.manual_seed(0)
    states, weight = torch.randn(ROWS, WIDTH, requires_grad=True), torch.randn(PIECES, WIDTH)
    targets = [targets_of("smoothed")]
    usual = cross_entropy(states, weight, None, targets)
    moved = cross_entropy(states, weight, torch.full((PIECES,), offset), targets)
    assert moved.item() == pytest.approx(usual.item(), rel=1e-4)
    gradients = [torch.autograd.grad(loss, states) for loss in (usual, moved)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
