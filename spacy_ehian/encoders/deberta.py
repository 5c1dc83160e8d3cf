"""DeBERTa's attention, over only the relative positions that a batch has.

transformers projects all 512 positions in every pass, scores them for every token, and
copies them for each row. The results here are the same.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# A block of tokens needs fewer positions than all the tokens do.
_CPU_BLOCK = 64


def replace_attention(model: Any, *, is_frozen: bool) -> None:
    """Change a DeBERTa v3 model in place; leave any other as it is."""
    config = model.config
    if (
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
    ):
        encoder = model.base_model.encoder
        positions = encoder.get_rel_embedding() if is_frozen else None
        for layer in encoder.layer:
            layer.attention.self = _Attention(layer.attention.self, positions)


class _Attention(nn.Module):
    def __init__(self, original: Any, fixed_positions: Tensor | None) -> None:
        super().__init__()
        # Under these names, the weights and their adapters fit both.
        self.query_proj, self.key_proj = original.query_proj, original.key_proj
        self.value_proj, self.pos_dropout = original.value_proj, original.pos_dropout
        self.training, self._rate = original.training, original.dropout.p
        self._n_heads, self._centre = original.num_attention_heads, original.pos_ebd_size
        self._scale = (3 * original.attention_head_size) ** -0.5
        self._fixed = None if fixed_positions is None else self._project(fixed_positions)

    def forward(
        self,
        states: Tensor,
        mask: Tensor,
        *unused_flags: object,
        relative_pos: Tensor,
        rel_embeddings: Tensor,
        **unused: object,
    ) -> tuple[Tensor, None]:
        # The bucket of each distance from key to query, in rising order.
        buckets = torch.cat([relative_pos[0, 0, 1:].flip(0), relative_pos[0, :, 0]])
        rows = (buckets + self._centre).clamp(0, 2 * self._centre - 1)
        position_queries, position_keys = self._fixed or self._project(rel_embeddings)
        queries, keys, values = (
            self._heads(layer(states))
            for layer in (self.query_proj, self.key_proj, self.value_proj)
        )
        # Adding across a transposition is several times slower than copying across it.
        shape = len(states), self._n_heads, states.shape[1], states.shape[1]
        is_padding = mask[:, :, 0, :, None] == 0
        padding = is_padding * states.new_full((), torch.finfo(queries.dtype).min / 2)
        by_key = padding.to(queries.dtype).expand(shape).contiguous()
        _add_by_distance(by_key, keys, position_queries.index_select(0, rows))
        bias = by_key.mT.contiguous()
        _add_by_distance(bias, queries, position_keys.index_select(0, rows.flip(0)))
        queries, keys, values = (own.transpose(1, 2) for own in (queries, keys, values))
        return self._attend(queries, keys, values, bias).transpose(1, 2).flatten(2), None

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        if self.training or not (bias.is_cpu and bias.dtype == torch.bfloat16):
            rate = self._rate if self.training else 0.0
            return functional.scaled_dot_product_attention(
                queries, keys, values, bias, rate, scale=self._scale
            )
        # The fused kernel is no faster in bfloat16 than in float32; this is twice as fast.
        scores = bias.flatten(0, 1)
        scores.baddbmm_(queries.flatten(0, 1), keys.flatten(0, 1).mT, alpha=self._scale)
        return scores.view_as(bias).softmax(-1) @ values

    def _project(self, positions: Tensor) -> list[Tensor]:
        positions = self.pos_dropout(positions)
        layers = self.query_proj, self.key_proj
        return [self._heads(layer(positions)) * self._scale for layer in layers]

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self._n_heads, -1))


def _add_by_distance(bias: Tensor, content: Tensor, positions: Tensor) -> None:
    """Add to (batch, heads, i, j) token i's score for the position L - 1 - i + j.

    content: (batch, L, heads, width)
    positions: (2L - 1, heads, width)
    """
    n_rows, length, n_heads, _ = content.shape
    step = _CPU_BLOCK if content.is_cpu else length
    for start in range(0, length, step):
        block = content[:, start : start + step]
        size = block.shape[1]
        width, first = length + size - 1, length - start - size
        scores = torch.bmm(
            block.flatten(0, 1).transpose(0, 1),
            # Copied by rows here, or bmm would copy it across a transposition.
            positions[first : first + width].transpose(0, 1).contiguous().mT,
        )
        # Each row starts one column before the last, so nothing is gathered.
        strides = size * width, n_rows * size * width, width - 1, 1
        skewed = scores.as_strided((n_rows, n_heads, size, length), strides, size - 1)
        bias[:, :, start : start + size].add_(skewed)
