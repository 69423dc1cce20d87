from pathlib import Path

import numpy as np
import pytest
import torch

from calibration.diffusion import Denoiser, Diffusion


@pytest.mark.parametrize("line", ["paper --quick", "calibrate {0}/study --observed {0}/counts.csv"])
def test_without_a_gpu_cuda_is_refused_at_once(command, monkeypatch, tmp_path, line):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    status, _, error = command(
        f"{line.format(Path(__file__).parents[1] / 'formats/1')} --device cuda --out o"
    )
    assert (status, error.count("\n")) == (2, 1)
    assert error.startswith("Error: The device cuda cannot be used")
    assert not list(tmp_path.iterdir())


def test_no_tensor_of_the_denoiser_stays_behind_on_the_cpu():
    """Like a GPU, the meta device refuses to mix its tensors with others."""
    data, t = torch.zeros(5, 3, device="meta"), torch.zeros(5, 1, device="meta")
    assert Denoiser(3, 3, np.random.default_rng(0)).to("meta").loss(data, data, t, data).is_meta


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_learns_what_the_cpu_does():
    conditions = np.random.default_rng(0).uniform(-1, 1, (1000, 1))
    data = np.random.default_rng(1).normal(conditions, 0.5)
    for device in ("cpu", "cuda"):
        samples = Diffusion(data, conditions, np.random.default_rng(2), device).sample(
            np.full((1000, 1), 0.5)
        )
        assert (samples.mean(), samples.std()) == pytest.approx((0.5, 0.5), abs=0.1)
