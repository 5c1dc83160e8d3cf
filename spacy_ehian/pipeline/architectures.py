"""The registered architectures. Each is an entry point, which spaCy loads by name."""

from collections.abc import Callable, Sequence

from ..baselines.declare import DeClarE
from ..baselines.defend import DEFEND
from ..baselines.han import HAN, BiaffineHAN
from ..baselines.simple import CNN, LSTM, SVM, Linear
from ..encoders.base import Encoder
from ..encoders.pair import PairEncoder
from ..encoders.static import StaticEncoder
from ..encoders.transformer import TransformerEncoder
from ..network.base import Network
from ..network.ehian import EHIAN, EHIANSettings
from ..network.fusions import GATED_AFFINE
from ..network.types import Settings
from ..text.passage_selection import Selector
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
    return VerifierModel(encoder, selector, EHIAN, settings)


def _linear_builder(system: type[Linear]) -> Callable[..., VerifierModel]:
    def build(
        encoder: Encoder,
        selector: Selector,
        ngrams: Sequence[str],
        use_sources: bool = False,
        use_speaker: bool = False,
    ) -> VerifierModel:
        if not ngrams:
            raise ValueError('A linear model needs ngrams, such as ["articles"].')
        settings = Settings(ngrams=(*ngrams,), use_sources=use_sources, use_speaker=use_speaker)
        return VerifierModel(encoder, selector, system, settings)

    return build


def _neural_builder(system: type[Network]) -> Callable[..., VerifierModel]:
    def build(
        encoder: Encoder,
        selector: Selector,
        width: int,
        dropout: float,
        claim_dropout: float = 0.0,
        article_dropout: float = 0.0,
        use_sources: bool = False,
        use_speaker: bool = False,
    ) -> VerifierModel:
        if (use_sources or use_speaker) and not system.embeds_names:
            raise ValueError(f"{system.__name__} cannot use sources or speakers.")
        settings = Settings(
            width=width,
            dropout=dropout,
            claim_dropout=claim_dropout,
            article_dropout=article_dropout,
            use_sources=use_sources,
            use_speaker=use_speaker,
        )
        return VerifierModel(encoder, selector, system, settings)

    return build


build_linear = _linear_builder(Linear)
build_svm = _linear_builder(SVM)
build_cnn = _neural_builder(CNN)
build_lstm = _neural_builder(LSTM)
build_declare = _neural_builder(DeClarE)
build_han = _neural_builder(HAN)
build_biaffine_han = _neural_builder(BiaffineHAN)
build_defend = _neural_builder(DEFEND)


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
