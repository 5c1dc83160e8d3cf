"""DeBERTa's attention, over only the relative positions that a batch has.

transformers scores all 512 positions for every token, and copies them for each row.
The results here are the same.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn


def shorten_attention(model: Any) -> None:
    """Change a DeBERTa v3 model in place; leave any other as it is."""
    config = model.config
    if (
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
    ):
        for layer in model.base_model.encoder.layer:
            layer.attention.self.forward = partial(_attend, layer.attention.self)


def _attend(
    module: Any,
    states: Tensor,
    mask: Tensor,
    *unused_flags: object,
    relative_pos: Tensor,
    rel_embeddings: Tensor,
    **unused: object,
) -> tuple[Tensor, None]:
    def heads(layer: nn.Module, inputs: Tensor) -> Tensor:
        return layer(inputs).unflatten(-1, (module.num_attention_heads, -1)).transpose(-3, -2)

    centre, length = module.pos_ebd_size, states.shape[1]
    first, end = max(centre - length + 1, 0), min(centre + length, 2 * centre)
    positions = module.pos_dropout(rel_embeddings[first:end])
    columns = (relative_pos + centre).clamp(0, 2 * centre - 1) - first

    def by_position(content: Tensor, layer: nn.Module, picks: Tensor) -> Tensor:
        scores = torch.einsum("bhld,hrd->bhlr", content, heads(layer, positions))
        return scores.gather(-1, picks.expand(*content.shape[:-1], length))

    scale = (3 * module.attention_head_size) ** -0.5
    queries, keys = heads(module.query_proj, states) * scale, heads(module.key_proj, states)
    scores = queries @ keys.mT
    scores += by_position(queries, module.key_proj, columns)
    scores += by_position(keys * scale, module.query_proj, columns.mT).mT
    weights = scores.masked_fill_(~mask.bool(), torch.finfo(scores.dtype).min).softmax(-1)
    attended = module.dropout(weights) @ heads(module.value_proj, states)
    return attended.transpose(1, 2).flatten(2), None
