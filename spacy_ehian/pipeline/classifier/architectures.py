"""The registered architectures of the baselines."""

from collections.abc import Callable, Sequence

from ...baselines.declare import DeClarE
from ...baselines.defend import DEFEND
from ...baselines.han import HAN, BiaffineHAN
from ...baselines.simple import CNN, LSTM, SVM, Linear
from ...encoders.base import Encoder
from ...network.base import Network
from ...network.settings import Settings
from ...text.selection import Selector
from .model import ClassifierModel


def _linear_builder(system: type[Linear]) -> Callable[..., ClassifierModel]:
    def build(
        encoder: Encoder,
        selector: Selector,
        ngrams: Sequence[str],
        use_sources: bool = False,
        use_speaker: bool = False,
    ) -> ClassifierModel:
        if not ngrams:
            raise ValueError('A linear model needs ngrams, such as ["articles"].')
        settings = Settings(ngrams=(*ngrams,), use_sources=use_sources, use_speaker=use_speaker)
        return ClassifierModel(encoder, selector, system, settings)

    return build


def _neural_builder(system: type[Network]) -> Callable[..., ClassifierModel]:
    def build(
        encoder: Encoder,
        selector: Selector,
        width: int,
        dropout: float,
        claim_dropout: float = 0.0,
        article_dropout: float = 0.0,
        use_sources: bool = False,
        use_speaker: bool = False,
    ) -> ClassifierModel:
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
        return ClassifierModel(encoder, selector, system, settings)

    return build


build_linear = _linear_builder(Linear)
build_svm = _linear_builder(SVM)
build_cnn = _neural_builder(CNN)
build_lstm = _neural_builder(LSTM)
build_declare = _neural_builder(DeClarE)
build_han = _neural_builder(HAN)
build_biaffine_han = _neural_builder(BiaffineHAN)
build_defend = _neural_builder(DEFEND)
