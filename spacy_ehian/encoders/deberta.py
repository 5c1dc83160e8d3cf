"""Run DeBERTa v3 on several sequences without padding. The results are those of transformers.

transformers projects all 512 relative positions in every pass, and gathers a score for each
pair of tokens. Here positions are projected once, and scored only for the distances that occur.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# A block of tokens needs fewer distances than all the tokens do.
_CPU_BLOCK = 96
MAX_WINDOW = 1280


def is_deberta_v3(config: Any) -> bool:
    return (
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not (config.position_biased_input or config.type_vocab_size)
        and not getattr(config, "conv_kernel_size", 0)
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
    )


class Deberta(nn.Module):
    """Uses the layers of a transformers model, and none of its forward code."""

    def __init__(self, model: Any, project: Callable[[nn.Module, Tensor], Tensor]) -> None:
        """project: Applies a linear layer without its adapters, which positions do not get."""
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        super().__init__()
        self.embeddings, self.encoder = model.base_model.embeddings, model.base_model.encoder
        attention = self.encoder.layer[0].attention.self
        self._n_heads = attention.num_attention_heads
        self._scale = (3 * attention.attention_head_size) ** -0.5
        limit, centre = self.encoder.max_relative_positions, attention.pos_ebd_size
        self._reach = max(MAX_WINDOW, limit)
        distances = torch.arange(1 - self._reach, self._reach)
        if (n_buckets := self.encoder.position_buckets) > 0:
            distances = make_log_bucket_position(distances, n_buckets, limit).long()
        rows = (distances + centre).clamp(0, 2 * centre - 1)
        # The row of each distance from key to query, in rising order.
        self._rows = rows.to(self.encoder.rel_embeddings.weight.device)
        table = self.encoder.get_rel_embedding()
        self._positions = [
            [
                (self._heads(project(linear, table)) * self._scale).contiguous()
                for linear in (layer.attention.self.query_proj, layer.attention.self.key_proj)
            ]
            for layer in self.encoder.layer
        ]

    def forward(
        self,
        ids: Tensor,
        lengths: Sequence[int],
        tails: Sequence[int],
        n_full_layers: int | None,
    ) -> list[Tensor]:
        """Give the (n_tokens, width) states before the first layer, and after each.

        ids: The sequences end to end.
        tails: How many of each one's last tokens go on above the first `n_full_layers`.
            The others keep their states, and serve only as keys and values.
        """
        states = self.embeddings.LayerNorm(self.embeddings.word_embeddings(ids))
        ends = torch.tensor(lengths).cumsum(0).tolist()
        tail_rows = [torch.arange(end - n, end) for end, n in zip(ends, tails, strict=True)]
        rows, found = torch.cat(tail_rows).to(ids.device), [states]
        for number, layer in enumerate(self.encoder.layer):
            positions = self._positions[number]
            if n_full_layers is None or number < n_full_layers:
                states = self._layer(layer, positions, states, states, lengths, lengths)
            else:
                asking = states.index_select(0, rows)
                updated = self._layer(layer, positions, asking, states, tails, lengths)
                states = states.index_copy(0, rows, updated)
            found.append(states)
        return found

    def _layer(
        self,
        layer: Any,
        positions: list[Tensor],
        asking: Tensor,
        states: Tensor,
        n_asking: Sequence[int],
        lengths: Sequence[int],
    ) -> Tensor:
        attention = layer.attention.self
        queries = self._heads(attention.query_proj(asking)).split(list(n_asking), 1)
        keys, values = (
            self._heads(projection(states)).split(list(lengths), 1)
            for projection in (attention.key_proj, attention.value_proj)
        )
        attended = torch.cat(
            [
                self._attend(*sequence, *positions).transpose(0, 1)
                for sequence in zip(queries, keys, values, strict=True)
            ]
        )
        output = layer.attention.output
        asking = output.LayerNorm(output.dense(attended.flatten(1)) + asking)
        return layer.output.LayerNorm(layer.output.dense(layer.intermediate(asking)) + asking)

    def _attend(
        self,
        queries: Tensor,
        keys: Tensor,
        values: Tensor,
        position_queries: Tensor,
        position_keys: Tensor,
    ) -> Tensor:
        """All are (heads, n, width). The queries are those of the last tokens."""
        queries, keys, values = queries.contiguous(), keys.contiguous(), values.contiguous()
        n_queries, n_keys = queries.shape[1], keys.shape[1]
        rows = self._rows[self._reach - n_queries : self._reach + n_keys - 1]
        by_key = _ByDistance.apply(keys, position_queries.index_select(1, rows))
        bias = _ByDistance.apply(queries, position_keys.index_select(1, rows.flip(0)))
        # Adding across a transposition is several times slower than copying across it.
        bias = bias.add_(_Transposed.apply(by_key))
        if bias.is_cpu and (bias.dtype == torch.bfloat16 or bias.requires_grad):
            # The fused kernel is no faster in bfloat16 than in float32; this is twice as fast.
            return bias.baddbmm_(queries, keys.mT, alpha=self._scale).softmax(-1) @ values
        return functional.scaled_dot_product_attention(
            queries[None], keys[None], values[None], bias[None], scale=self._scale
        )[0]

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self._n_heads, -1)).transpose(0, 1)


class _Transposed(torch.autograd.Function):
    """A transposed copy, whose gradient is a copy too."""

    @staticmethod
    def forward(context: Any, scores: Tensor) -> Tensor:
        return scores.mT.contiguous()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return gradient.mT.contiguous()


class _ByDistance(torch.autograd.Function):
    """Gives (heads, i, j): token i's score for the position n - 1 - i + j.

    content: (heads, n, width)
    positions: (heads, n + m - 1, width). They get no gradient.
    """

    @staticmethod
    def forward(context: Any, content: Tensor, positions: Tensor) -> Tensor:
        context.save_for_backward(positions)
        n_heads, length, _ = content.shape
        scores = content.new_empty(n_heads, length, positions.shape[1] - length + 1)
        for rows, used in _blocks(scores, positions):
            found = torch.bmm(content[:, rows].contiguous(), used.mT)
            scores[:, rows] = _skewed(found)
        return scores

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        blocks = []
        for rows, used in _blocks(gradient, *context.saved_tensors):
            block = gradient[:, rows]
            spread = block.new_zeros(*block.shape[:2], used.shape[1])
            _skewed(spread).copy_(block)
            blocks.append(torch.bmm(spread, used))
        return torch.cat(blocks, 1), None


def _blocks(scores: Tensor, positions: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Yield blocks of tokens, each with the positions that it needs."""
    _, length, n_others = scores.shape
    step = _CPU_BLOCK if scores.is_cpu else length
    for start in range(0, length, step):
        end = min(start + step, length)
        # Copied by rows here, or bmm would copy it across a transposition.
        used = positions[:, length - end : length - start + n_others - 1].contiguous()
        yield slice(start, end), used


def _skewed(scores: Tensor) -> Tensor:
    """View each row from one column before the last row's, so that nothing is gathered."""
    n_heads, size, width = scores.shape
    shape = n_heads, size, width - size + 1
    return scores.as_strided(shape, (size * width, width - 1, 1), size - 1)
