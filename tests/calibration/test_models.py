import numpy as np
import pytest

from calibration import normal_prior
from calibration.autoencoder import Autoencoder
from calibration.diffusion import Diffusion


def test_the_autoencoder_finds_the_few_factors_behind_many_parameters():
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(5, 200))

    def prior(rng, size):
        return 3 + rng.normal(size=(size, 5)) @ loadings

    coder, fresh = Autoencoder.train(prior, None, 128, rng), prior(rng, 2000)
    assert coder.latent_size == 5
    assert coder.decode(coder.encode(fresh)) == pytest.approx(fresh)
    assert np.cov(coder.encode(fresh).T) == pytest.approx(np.eye(5), abs=0.12)


def test_the_encoder_keeps_what_is_important_and_sampling_restores_the_rest():
    rng = np.random.default_rng(0)
    prior = normal_prior([0, 0, 0], [5, 1, 2])
    coder = Autoencoder.train(prior, np.array([0, 1, 0.01]), 1, rng)
    samples = coder.fill_in(np.tile(coder.encode(np.array([0, 1.5, 0])), (3000, 1)), prior(rng, 3000))
    assert samples.mean(axis=0) == pytest.approx([0, 1.5, 0], abs=0.4)
    assert samples.std(axis=0) == pytest.approx([5, 0, 2], abs=0.15)


def test_parameters_that_pass_the_encoder_by_have_latents_of_their_own():
    direction = np.array([[0.6], [0.8]])
    coder = Autoencoder(np.array([0, 0, 10, 20]), np.arange(2), direction, direction.T, np.array([2, 4]))
    assert coder.latent_size == 3
    assert coder.decode(np.array([5, 1, -1])) == pytest.approx([3, 4, 12, 16])
    assert coder.encode(np.array([3, 4, 12, 16])) == pytest.approx([5, 1, -1])


def test_the_diffusion_learns_a_mean_and_a_spread_that_depend_on_the_condition():
    rng = np.random.default_rng(0)
    conditions = rng.uniform(-1, 1, (3000, 1))
    model = Diffusion(rng.normal(conditions, 0.5 + 0.3 * conditions), conditions, rng)
    for condition in (-0.7, 0.7):
        samples = model.sample(np.full((3000, 1), condition))
        assert samples.mean() == pytest.approx(condition, abs=0.15)
        assert samples.std() == pytest.approx(0.5 + 0.3 * condition, rel=0.2)
