"""Build a transformers NLI model from its config and stored weights, and run it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from .deberta import Deberta, is_deberta_v3
from .frozen import StoredEmbedding

MakeLinear = Callable[[str, Tensor, Tensor | None], nn.Module]
"""Makes a layer from its name, and its stored weight and bias."""


class Tokenized(NamedTuple):
    ids: list[int]
    type_ids: list[int] | None
    n_claim_pieces: int
    """The claim's pieces come last. This counts the marks around them too."""


class Backbone(nn.Module):
    def __init__(
        self,
        config: Any,
        weights: Mapping[str, Tensor],
        make_linear: MakeLinear,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        """One layer at a time, so that the weights are never in memory in two forms."""
        super().__init__()
        model, rest = _empty(config, dtype), dict(weights)
        words, names = model.get_input_embeddings(), {}
        for name, layer in list(model.named_modules()):
            if layer is words:
                table = rest.pop(f"{name}.weight").to(device)
                model.set_submodule(name, StoredEmbedding(table, dtype))
            elif isinstance(layer, nn.Linear):
                bias = rest.pop(f"{name}.bias", None)
                linear = make_linear(name, rest.pop(f"{name}.weight"), bias)
                model.set_submodule(name, linear)
                names[linear] = name
        # Not strict, since the layers above have their weights.
        model.load_state_dict(rest, strict=False)
        self.model, self.device = model.to(device), device

        def project(linear: nn.Module, inputs: Tensor) -> Tensor:
            stored = (
                weights[f"{names[linear]}.{key}"].to(inputs) for key in ("weight", "bias")
            )
            return functional.linear(inputs, *stored)

        self.deberta = Deberta(model, project) if is_deberta_v3(config) else None

    def forward(
        self, sequences: Sequence[Tokenized], layers: Sequence[int], n_full_layers: int | None
    ) -> tuple[Tensor, Tensor]:
        """Give these layers' states for all tokens end to end, and each sequence's logits."""
        lengths = [len(sequence.ids) for sequence in sequences]
        ids = [torch.tensor(sequence.ids, device=self.device) for sequence in sequences]
        if self.deberta is not None:
            tails = [sequence.n_claim_pieces for sequence in sequences]
            found = self.deberta(torch.cat(ids), lengths, tails, n_full_layers)
            firsts = torch.stack([states[:1] for states in found[-1].detach().split(lengths)])
            logits = self.model.classifier(self.model.pooler(firsts))
            return torch.cat([found[layer] for layer in layers], -1), logits
        padding = self.model.config.pad_token_id or 0
        mask = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
        inputs = {"input_ids": pad_sequence(ids, True, padding), "attention_mask": mask}
        if sequences[0].type_ids is not None:
            rows = [torch.tensor(each.type_ids, device=self.device) for each in sequences]
            inputs["token_type_ids"] = pad_sequence(rows, batch_first=True)
        output = self.model(**inputs, output_hidden_states=True)
        states = torch.cat([output.hidden_states[layer] for layer in layers], -1)
        return states[mask.bool()], output.logits


def _empty(config: Any, dtype: torch.dtype) -> Any:
    from transformers import AutoModelForSequenceClassification
    from transformers.initialization import no_init_weights

    with no_init_weights():
        model = AutoModelForSequenceClassification.from_config(config, dtype=dtype)
    return model.eval().requires_grad_(False)
