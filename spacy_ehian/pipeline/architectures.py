"""The registered architectures. Each is an entry point, which spaCy loads by name."""

from ..encoders.base import Encoder
from ..encoders.pair import PairEncoder
from ..encoders.static import StaticEncoder
from ..encoders.transformer import TransformerEncoder
from ..network.tasks import TASKS
from ..network.types import Settings
from ..reading.selection import Selector
from .model import VerifierModel


def build_ehian(
    encoder: Encoder,
    selector: Selector,
    task: str,
    width: int,
    n_heads: int,
    n_blocks: int,
    use_sources: bool,
    dropout: float,
    attention_dropout: float,
    claim_dropout: float,
) -> VerifierModel:
    if task not in TASKS:
        raise ValueError(f"The task is {task!r}. Give one of {', '.join(TASKS)}.")
    if width % n_heads:
        raise ValueError(f"The width, {width}, must be a multiple of n_heads, {n_heads}.")
    settings = Settings(
        task, width, n_heads, n_blocks, use_sources, dropout, attention_dropout, claim_dropout
    )
    return VerifierModel(encoder, selector, settings)


def build_selector(max_articles: int, max_pieces: int, max_sentence_chars: int) -> Selector:
    return Selector(max_articles, max_pieces, max_sentence_chars)


def build_pair_encoder(
    name: str,
    hidden_layers: list[int],
    precision: str,
    batch_pieces: int,
    revision: str | None = None,
) -> Encoder:
    return PairEncoder(name, revision, hidden_layers, precision, batch_pieces)


def build_static_encoder(name: str, width: int, revision: str | None = None) -> Encoder:
    return StaticEncoder(name, revision, width)


def build_transformer_encoder(
    name: str, fine_tune: bool = True, revision: str | None = None
) -> Encoder:
    return TransformerEncoder(name, revision, fine_tune)
