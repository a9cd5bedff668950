"""What goes into an update, and how large a step it takes."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from manyways.corpus.pairs import Corpus
from manyways.models.recipe import Recipe
from manyways.training.batching import MOST_TOKENS_IN_A_BATCH, plan_epoch
from manyways.training.muon import Muon, orthogonalise
from manyways.training.name_swapping import NameSwapper
from manyways.training.schedule import RunState, Schedule


@given(st.lists(st.integers(1, 400), min_size=1, max_size=300), st.integers(1, 20_000))
def test_an_epoch_holds_each_example_once_in_bounded_batches(lengths, update_tokens):
    lengths = np.array(lengths)
    plan = plan_epoch(lengths, update_tokens, np.random.default_rng(0))
    batches = [batch for update in plan for batch in update]
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    most = min(update_tokens, MOST_TOKENS_IN_A_BATCH) + lengths.max()
    assert all(0 < lengths[batch].sum() <= most for batch in batches)


def test_batches_hold_sentences_of_similar_length():
    lengths = np.random.default_rng(0).integers(5, 100, 5000)
    plan = plan_epoch(lengths, 1500, np.random.default_rng(0))
    assert sum(len(batch) * lengths[batch].max() for (batch,) in plan) < 1.25 * lengths.sum()


def test_context_divides_batches_of_short_sentences_and_keeps_the_updates():
    lengths = np.random.default_rng(0).integers(2, 60, 3000)
    plain, divided = (plan_epoch(lengths, 800, np.random.default_rng(0), n) for n in (0, 2))
    for one, other in zip(plain, divided, strict=True):
        assert np.array_equal(np.concatenate(one), np.concatenate(other))
    rows = [max(len(batch) for update in plan for batch in update) for plan in (plain, divided)]
    assert rows[1] < 1.5 * len(lengths) / len(plain) < rows[0] / 4


def test_muon_steps_along_the_orthogonalised_gradient_like_pytorchs():
    torch.manual_seed(0)
    ours = [torch.zeros(shape) for shape in [(16, 48), (48, 16), (16, 24)]]
    theirs = [matrix.clone() for matrix in ours]
    optimisers = [
        Muon(ours, lr=0.01, weight_decay=0.1, dtype=torch.float32),
        torch.optim.Muon(theirs, lr=0.01, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for one, other in zip(ours, theirs, strict=True):
        assert torch.cosine_similarity(one.flatten(), other.flatten(), 0) > 0.95
        assert one.norm() == pytest.approx(other.norm(), rel=0.25)


def test_the_momentum_of_a_silent_unit_reaches_zero_and_is_never_subnormal():
    torch.manual_seed(0)
    matrix = torch.zeros(4, 8)
    muon = Muon([matrix], lr=0.01, weight_decay=0.1, dtype=torch.float32)
    for update in range(2000):
        matrix.grad = 1e-5 * torch.randn_like(matrix)
        matrix.grad[0] *= update == 0
        muon.step()
        sizes = muon.state[matrix]["momentum"].abs()
        assert sizes[sizes > 0].min() ** 2 > torch.finfo(torch.float32).tiny
    assert not sizes[0].any()
    assert sizes[1:].all()


def test_dropping_small_momentum_changes_no_weight(monkeypatch):
    def trained():
        torch.manual_seed(0)
        matrix = 0.02 * torch.randn(16, 32)
        muon = Muon([matrix], lr=0.002, weight_decay=0.1, dtype=torch.float32)
        for update in range(700):
            matrix.grad = 1e-5 * torch.randn_like(matrix)
            matrix.grad[:4] *= update == 0
            muon.step()
        return matrix, muon.state[matrix]["momentum"]

    weights, momentum = trained()
    monkeypatch.setattr("manyways.training.muon.LEAST_MOMENTUM", 0.0)
    unguarded_weights, unguarded_momentum = trained()
    assert momentum.count_nonzero() < unguarded_momentum.count_nonzero()
    assert torch.equal(weights, unguarded_weights)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e3])
def test_orthogonalising_keeps_the_singular_vectors_and_levels_their_values(dtype, scale):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(32, 80), full_matrices=False)
    matrix = left * torch.logspace(0, -1.7, 32) @ right * scale
    (result,) = orthogonalise(matrix[None].to(dtype)).float()
    values = (left.T @ result @ right.T).diagonal()
    assert 0.65 < values.min() < values.max() < 1.35
    assert (result - left * values @ right).norm() < 0.15 * result.norm()
    assert not orthogonalise(torch.zeros(1, 4, 8, dtype=dtype)).any()


def simulate(recipe, seconds_per_update=1.0, losses=lambda update: 1 / update):
    """The rates of a whole run with 100 updates an epoch, and why it ended."""
    state, rates = RunState(), []
    schedule = Schedule(recipe, state)
    while schedule.progress()[0] < 1:
        rates.append(schedule.learning_rate() / recipe.learning_rate)
        state.count_update(1.0, 1, updates_in_epoch=100)
        state.seconds += seconds_per_update
        if state.update_in_epoch == 0:
            state.count_validation(losses(state.update))
            schedule.note_validation()
    return rates, schedule.progress()[1]


@pytest.mark.parametrize("seconds_per_update", [0.25, 4])
def test_the_rate_fits_itself_to_the_time_budget(seconds_per_update):
    rates, ending = simulate(Recipe(minutes=4, epochs=1000), seconds_per_update)
    assert (ending, len(rates)) == ("minutes", 240 / seconds_per_update)
    assert rates[0] < 0.05
    assert max(rates) == 1
    assert rates[-1] < 0.05


def test_a_plateau_ends_the_run_after_cooling_down():
    rates, ending = simulate(Recipe(epochs=100, patience=3), losses=lambda u: abs(u - 700))
    assert (ending, len(rates)) == ("plateau", 1300)
    assert rates[999] == 1
    assert rates[-1] < 0.01


def test_the_published_schedule_warms_up_then_falls_with_the_square_root():
    rates, ending = simulate(Recipe(schedule="inverse_sqrt", warmup_updates=100, epochs=4))
    assert (ending, rates[49], rates[99], rates[399]) == ("epochs", 0.5, 1, 0.5)


def test_names_and_numbers_change_alike_on_both_sides():
    pair = ("Kemarin Budi membayar 250 di Bandung.", "Yesterday Budi paid 250 in Bandung.")
    swapper = NameSwapper(Corpus.of([pair, ("Halo Sinta", "Hello Sinta")]), rate=1.0)
    swapped = [swapper.swap(*pair, np.random.default_rng(seed)) for seed in range(20)]
    assert len(set(swapped)) > 15
    for source, target in swapped:
        assert source.split()[1::2] == target.split()[1::2]
        assert source.split()[::2] == ["Kemarin", "membayar", "di"]
