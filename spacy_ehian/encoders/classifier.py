"""Build a transformers classifier from its config, its stored weights and their adapters."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from .adapters import Adapters, adapted
from .deberta import replace_attention
from .frozen import StoredEmbedding, frozen_linear


def build_frozen(
    config: Any,
    weights: Mapping[str, Tensor],
    adapters: Adapters,
    dtype: torch.dtype,
    device: torch.device,
) -> Any:
    """One layer at a time, so that the weights are never in memory in two forms."""
    model, rest = _empty(config, dtype), dict(weights)
    words = model.get_input_embeddings()
    for name, layer in list(model.named_modules()):
        if layer is words:
            table = rest.pop(f"{name}.weight").to(device)
            model.set_submodule(name, StoredEmbedding(table, dtype))
        elif isinstance(layer, nn.Linear):
            weight = adapted(name, rest.pop(f"{name}.weight"), adapters).to(device, dtype)
            bias = None if layer.bias is None else rest.pop(f"{name}.bias").to(device, dtype)
            model.set_submodule(name, frozen_linear(weight, bias))
    # Not strict, since the layers above have their weights.
    model.load_state_dict(rest, strict=False)
    replace_attention(model.to(device), is_frozen=True)
    return model


def build_tunable(config: Any, weights: Mapping[str, Tensor], device: torch.device) -> Any:
    model = _empty(config, torch.float32)
    model.load_state_dict(weights)
    replace_attention(model.to(device), is_frozen=False)
    return model


def _empty(config: Any, dtype: torch.dtype) -> Any:
    from transformers import AutoModelForSequenceClassification
    from transformers.initialization import no_init_weights

    with no_init_weights():
        model = AutoModelForSequenceClassification.from_config(config, dtype=dtype)
    return model.eval().requires_grad_(False)
