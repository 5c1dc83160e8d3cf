"""The registered architectures. Each is an entry point, which spaCy loads by name."""

from collections.abc import Sequence

from ..encoders.base import Encoder
from ..encoders.pair import PairEncoder
from ..encoders.static import StaticEncoder
from ..encoders.transformer import TransformerEncoder
from ..network.fusions import GATED_AFFINE
from ..network.settings import EHIANSettings
from ..text.selection import Selector
from .model import VerifierModel
from .reader.model import ReaderModel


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
    article_dropout: float = 0.0,
    window: int = 0,
    fusion: str = GATED_AFFINE,
    without: str | None = None,
    ngrams: Sequence[str] = (),
    use_speaker: bool = False,
) -> VerifierModel:
    settings = EHIANSettings(
        task=task,
        width=width,
        n_heads=n_heads,
        n_blocks=n_blocks,
        use_sources=use_sources,
        dropout=dropout,
        attention_dropout=attention_dropout,
        claim_dropout=claim_dropout,
        article_dropout=article_dropout,
        window=window,
        fusion=fusion,
        without=without,
        ngrams=tuple(ngrams),
        use_speaker=use_speaker,
    )
    if task == "stance":
        return ReaderModel(encoder, selector, settings)
    # Imported here, so that the default model loads none of the baselines' code.
    from ..network.ehian import EHIAN
    from .classifier.model import ClassifierModel

    return ClassifierModel(encoder, selector, EHIAN, settings)


def build_selector(
    max_articles: int, max_pieces: int, max_sentence_chars: int, skim: bool = False
) -> Selector:
    return Selector(max_articles, max_pieces, max_sentence_chars, skim)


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
