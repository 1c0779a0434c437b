"""The network of He et al. in PyTorch. The oracle test and the benchmark share it."""

from typing import Any

import torch

STEPS, INPUTS, WIDTH, SLOTS, BATCH = 20, 40, 64, 5, 120


class PaperNetwork(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, kind: str = "lstm") -> None:
        super().__init__()
        layers = torch.nn.LSTM if kind == "lstm" else torch.nn.RNN
        self.recurrent = layers(INPUTS, WIDTH, num_layers=2)
        self.dense = torch.nn.Linear(WIDTH, SLOTS)

    def forward(self, windows: Any) -> Any:
        """The windows are steps x batch x inputs."""
        return self.dense(self.recurrent(windows)[0][-1])


def learn(network: PaperNetwork, optimizer: Any, windows: Any, targets: Any) -> None:
    optimizer.zero_grad()
    torch.nn.functional.l1_loss(network(windows), targets).backward()
    optimizer.step()
