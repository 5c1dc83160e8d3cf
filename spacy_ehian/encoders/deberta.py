"""Run DeBERTa v3 from its stored weights, on several sequences laid end to end.

The results are those of transformers.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .attention import InGroups, OneByOne, Positions
from .backbone import MakeLinear, Tokenized
from .batching import padding

MAX_WINDOW = 1280
_STEP = 16

Function = Callable[[Tensor], Tensor]
Attention = OneByOne | InGroups


def is_deberta_v3(config: Any) -> bool:
    return (
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not (config.position_biased_input or config.type_vocab_size)
        and config.hidden_act == config.pooler_hidden_act == "gelu"
        and getattr(config, "norm_rel_ebd", "") == "layer_norm"
        and getattr(config, "position_buckets", 0) > 0
        and not getattr(config, "conv_kernel_size", 0)
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
    )


class _Layer(NamedTuple):
    query: Function
    key: Function
    value: Function
    mix: Function
    mix_norm: Function
    widen: Function
    narrow: Function
    output_norm: Function
    positions: Positions


class Deberta:
    def __init__(
        self,
        config: Any,
        weights: Mapping[str, Tensor],
        make_linear: MakeLinear,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        def stored(name: str) -> list[Tensor]:
            return [weights[f"{name}.{key}"].to(device, dtype) for key in ("weight", "bias")]

        def norm(name: str) -> Function:
            weight, bias = stored(f"{name}.LayerNorm")
            settings = {"weight": weight, "bias": bias, "eps": config.layer_norm_eps}
            return partial(functional.layer_norm, normalized_shape=weight.shape, **settings)

        def positions(name: str) -> Tensor:
            """Positions are projected once, so they get none of the layer's adapters."""
            return (
                self._heads(functional.linear(table, *stored(name))) * self._scale
            ).contiguous()

        self._n_heads, self._dtype = config.num_attention_heads, dtype
        self._scale = (3 * config.hidden_size / self._n_heads) ** -0.5
        # The table of words is half the model, so only the rows that are used are converted.
        self._words = weights["deberta.embeddings.word_embeddings.weight"].to(device)
        self._word_norm = norm("deberta.embeddings")
        table = weights["deberta.encoder.rel_embeddings.weight"].to(device, dtype)
        table = norm("deberta.encoder")(table)
        rows = _position_rows(config).to(device)
        self._layers = [
            _Layer(
                make_linear(f"{name}.attention.self.query_proj"),
                make_linear(f"{name}.attention.self.key_proj"),
                make_linear(f"{name}.attention.self.value_proj"),
                make_linear(f"{name}.attention.output.dense"),
                norm(f"{name}.attention.output"),
                make_linear(f"{name}.intermediate.dense"),
                make_linear(f"{name}.output.dense"),
                norm(f"{name}.output"),
                Positions(
                    positions(f"{name}.attention.self.query_proj"),
                    positions(f"{name}.attention.self.key_proj"),
                    rows,
                ),
            )
            for name in map("deberta.encoder.layer.{}".format, range(config.num_hidden_layers))
        ]
        self._pooler, self._classifier = make_linear("pooler.dense"), make_linear("classifier")

    def __call__(
        self, sequences: Sequence[Tokenized], layers: Sequence[int], n_full_layers: int | None
    ) -> tuple[Tensor, Tensor]:
        """Above `n_full_layers` only the claim's tokens go on, and the others serve as keys."""
        lengths = [len(each.ids) for each in sequences]
        tails = [each.n_claim_pieces for each in sequences]
        ends = list(accumulate(lengths))
        ids = self._padded(i for each in sequences for i in each.ids)
        rows = self._padded(
            row for end, n in zip(ends, tails, strict=True) for row in range(end - n, end)
        )
        states = self._word_norm(functional.embedding(ids, self._words).to(self._dtype))
        found = [states]
        of_all, of_claims = self._attention(lengths, lengths), self._attention(tails, lengths)
        for number, layer in enumerate(self._layers):
            if n_full_layers is None or number < n_full_layers:
                states = self._run(layer, states, states, of_all)
            else:
                updated = self._run(layer, states.index_select(0, rows), states, of_claims)
                states = states.index_copy(0, rows[: sum(tails)], updated[: sum(tails)])
            found.append(states)
        firsts = states.detach()[self._padded([0, *ends[:-1]])[: len(ends)]]
        logits = self._classifier(functional.gelu(self._pooler(firsts)))
        return torch.cat([found[layer] for layer in layers], -1)[: ends[-1]], logits

    def _run(self, layer: _Layer, asking: Tensor, states: Tensor, attend: Attention) -> Tensor:
        projected = layer.query(asking), layer.key(states), layer.value(states)
        queries, keys, values = map(self._heads, projected)
        attended = attend(queries, keys, values, layer.positions, self._scale)
        asking = layer.mix_norm(layer.mix(attended.flatten(1)) + asking)
        return layer.output_norm(layer.narrow(functional.gelu(layer.widen(asking))) + asking)

    def _attention(self, n_queries: list[int], n_keys: list[int]) -> Attention:
        if self._words.is_cpu:
            return OneByOne(n_queries, n_keys)
        return InGroups(n_queries, n_keys, self._words.device)

    def _padded(self, indices: Iterable[int]) -> Tensor:
        given = np.fromiter(indices, np.int64)
        padded = torch.from_numpy(np.pad(given, (0, padding(len(given), _STEP))))
        return padded.to(self._words.device, non_blocking=True)

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self._n_heads, -1)).transpose(0, 1)


def _position_rows(config: Any) -> Tensor:
    """Give the table's row for each distance from key to query. Long distances share rows."""
    limit = config.max_relative_positions
    limit = limit if limit > 0 else config.max_position_embeddings
    reach, half = max(MAX_WINDOW, limit), config.position_buckets // 2
    distances = torch.arange(1 - reach, reach)
    sizes = distances.abs()
    far = ((sizes / half).log() / math.log((limit - 1) / half) * (half - 1)).ceil() + half
    buckets = torch.where(sizes <= half, sizes, far).long() * distances.sign()
    return (buckets + config.position_buckets).clamp(0, 2 * config.position_buckets - 1)
