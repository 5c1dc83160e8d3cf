"""Keep a long training run's state, so that an interruption costs minutes."""

from pathlib import Path

import safetensors.torch
import torch
from torch.optim import Optimizer

from spacy_ehian.files import replacing


def save(path: Path, optimizer: Optimizer, n_steps: int) -> None:
    tensors = {"n_steps": torch.tensor(n_steps)}
    for index, weights in enumerate(_weights(optimizer)):
        for name, tensor in {"weights": weights, **optimizer.state[weights]}.items():
            tensors[f"{index}.{name}"] = tensor.detach().cpu()
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors))


def restore(path: Path, optimizer: Optimizer) -> int:
    """Load the weights and the optimiser's state, and give the number of steps done."""
    tensors = safetensors.torch.load(path.read_bytes())
    n_steps, all_weights = int(tensors.pop("n_steps")), _weights(optimizer)
    for key, tensor in tensors.items():
        index, name = key.split(".")
        weights = all_weights[int(index)]
        if name == "weights":
            weights.detach().copy_(tensor)
        else:
            optimizer.state[weights][name] = tensor.to(weights.device)
    return n_steps


def _weights(optimizer: Optimizer) -> list[torch.Tensor]:
    return [weights for group in optimizer.param_groups for weights in group["params"]]
