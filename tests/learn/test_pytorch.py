"""The paper's networks beside PyTorch: outputs, gradients, and ten steps of Adam."""

import importlib.util
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from driver import BUILD

HAS_TORCH = importlib.util.find_spec("torch") is not None
if HAS_TORCH:
    import torch

    from paper_network import BATCH, INPUTS, SLOTS, STEPS, WIDTH, PaperNetwork, learn

PADDED_SLOTS = 16


def by_name(flat, gates):
    """Our one array of weights, as PyTorch's tensors."""
    tensors = {}
    for layer, inputs in enumerate((INPUTS, WIDTH)):
        size = (inputs + WIDTH + 1) * gates * WIDTH
        rows, flat = flat[:size].reshape(-1, gates * WIDTH), flat[size:]
        tensors[f"recurrent.weight_ih_l{layer}"] = rows[:inputs].T
        tensors[f"recurrent.weight_hh_l{layer}"] = rows[inputs:-1].T
        tensors[f"recurrent.bias_ih_l{layer}"] = rows[-1]
    rows = flat.reshape(WIDTH + 1, PADDED_SLOTS)[:, :SLOTS]
    return tensors | {"dense.weight": rows[:-1].T, "dense.bias": rows[-1]}


@unittest.skipUnless(HAS_TORCH, "PyTorch is not installed")
class BesidePyTorch(unittest.TestCase):
    def check(self, kind, gates):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([BUILD / "network-driver", "numbers", kind, folder], check=True)
            ours = {path.name: np.fromfile(path, np.float32) for path in Path(folder).iterdir()}
        network = PaperNetwork(kind).double()
        start = by_name(ours["weights"], gates)
        for name, tensor in network.named_parameters():
            # PyTorch has a second bias for the same sum, which would double that one's steps.
            tensor.data[:] = torch.tensor(start.get(name, 0))
            tensor.requires_grad_(name in start)
        tensors = {name: t for name, t in network.named_parameters() if name in start}
        windows = torch.tensor(ours["inputs"].reshape(STEPS, BATCH, INPUTS)).double()
        targets = torch.tensor(ours["targets"].reshape(BATCH, SLOTS)).double()
        outputs = ours["outputs"].reshape(BATCH, PADDED_SLOTS)[:, :SLOTS]
        np.testing.assert_allclose(outputs, network(windows).detach(), atol=1e-5)

        optimizer = torch.optim.Adam(tensors.values(), lr=0.01)
        for step in range(10):
            learn(network, optimizer, windows, targets)
            for name, gradient in by_name(ours["gradient"], gates).items() if step == 0 else ():
                np.testing.assert_allclose(gradient, tensors[name].grad, atol=1e-6, err_msg=name)
            for name, weights in by_name(ours[f"step-{step}"], gates).items():
                # Where all gradients so far were near Adam's epsilon, its step is mostly rounding.
                is_faint = optimizer.state[tensors[name]]["exp_avg_sq"].numpy() < 1e-17
                errors = np.abs(weights - tensors[name].detach().numpy())
                np.testing.assert_array_less(errors, np.where(is_faint, 1e-3, 1e-4), err_msg=name)
                self.assertGreater(np.abs(weights - start[name]).max(), 0.005)
                # At this rate training magnifies rounding, so much that PyTorch in single precision
                # parts from itself by 1e-4. So it goes on from our weights, with its own moments.
                tensors[name].data[:] = torch.tensor(weights)

    def test_lstm(self):
        self.check("lstm", 4)

    def test_rnn(self):
        self.check("rnn", 1)
