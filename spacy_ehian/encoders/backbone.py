"""What the pair encoder asks of a transformer, and a way to run any that transformers has."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .hub import BUILDING

MakeLinear = Callable[[str], nn.Module]
"""Makes the linear layer that has this name among the stored weights."""


class Tokenized(NamedTuple):
    ids: list[int]
    type_ids: list[int] | None
    n_claim_pieces: int
    """The claim's pieces come last. This counts the marks around them too."""


class Backbone(Protocol):
    def __call__(
        self, sequences: Sequence[Tokenized], layers: Sequence[int], n_full_layers: int | None
    ) -> tuple[Tensor, Tensor]:
        """Give these layers' states for all tokens end to end, and each sequence's logits."""


class PaddedBackbone:
    """Runs a transformers classifier on a padded batch. Every token gets every layer."""

    def __init__(
        self,
        config: Any,
        weights: Mapping[str, Tensor],
        make_linear: MakeLinear,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        from transformers import AutoModelForSequenceClassification

        with BUILDING:
            model = AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
        model.load_state_dict(weights)
        self._model, self._device = model.eval().requires_grad_(False).to(device, dtype), device
        for name, layer in list(model.named_modules()):
            if isinstance(layer, nn.Linear):
                model.set_submodule(name, make_linear(name))

    def __call__(
        self, sequences: Sequence[Tokenized], layers: Sequence[int], n_full_layers: int | None
    ) -> tuple[Tensor, Tensor]:
        def padded(rows: list[Any], value: int = 0) -> Tensor:
            return pad_sequence(list(map(torch.tensor, rows)), True, value).to(self._device)

        mask = padded([[1] * len(each.ids) for each in sequences])
        ids = padded([each.ids for each in sequences], self._model.config.pad_token_id or 0)
        inputs = {"input_ids": ids, "attention_mask": mask}
        if sequences[0].type_ids is not None:
            inputs["token_type_ids"] = padded([each.type_ids for each in sequences])
        output = self._model(**inputs, output_hidden_states=True)
        states = torch.cat([output.hidden_states[layer] for layer in layers], -1)
        return states[mask.bool()], output.logits
