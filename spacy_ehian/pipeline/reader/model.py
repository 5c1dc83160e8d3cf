"""The default model: it splits a claim, fills windows, encodes them, reads them and decodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import safetensors.torch
import torch
from torch import Tensor

from ...encoders.base import Encoder, Encoding, Pair
from ...encoders.pair import PairEncoder
from ...network.reader import Reader, WindowInput
from ...network.reader_loss import reader_losses
from ...network.rule import combine_parts
from ...network.settings import EHIANSettings
from ...schema.claims import Claim
from ...text.ranker import Ranker
from ...text.selection import Selection, Selector
from ...text.sentence_index import ArticleCache
from ...text.windows import Window
from ..model import LabelledClaim, Scores, VerifierModel, save_weights
from ..verdicts import PartVerdict
from .alignment import token_owners
from .decoding import decode_windows
from .targets import claim_loss, make_targets

_RANKER_FILE = "ranker.safetensors"


class ReaderModel(VerifierModel[Window]):
    reads_stances = True
    settings: EHIANSettings

    def __init__(self, encoder: Encoder, selector: Selector, settings: EHIANSettings) -> None:
        super().__init__(encoder, selector, settings)
        self.ranker: Ranker | None = None
        self.article_cache = ArticleCache()

    def selection(self, claim: Claim) -> Selection:
        ranker = None
        if self.ranker is not None and isinstance(self.encoder, PairEncoder):
            ranker = self.ranker, self.encoder.embed_words
        return Selection(claim, self.selector, self.encoder, self.article_cache, ranker)

    def read_claim(self, claim: Claim) -> Iterable[Window]:
        yield from self.selection(claim).windows()

    def pairs_of(self, inputs: Sequence[Window]) -> list[Pair]:
        return [Pair(window.claim_text, window.article_text) for window in inputs]

    def sizes_of(self, inputs: Sequence[Window]) -> list[int]:
        return [window.n_pieces for window in inputs]

    def make_network(self, n_labels: int) -> Reader:
        return Reader(self.settings, self.encoder.width)

    def make_batch(self, inputs: Sequence[Window], encoding: Encoding) -> list[WindowInput]:
        device, rows = self.network.temperature.device, encoding.state_rows
        states = (encoding.states if rows is None else encoding.states[rows]).to(device)
        offsets = list(zip(encoding.claim_offsets, encoding.passage_offsets, strict=True))
        by_window = states.split([len(claim) + len(articles) for claim, articles in offsets])
        return [
            WindowInput(
                window_states,
                torch.as_tensor(token_owners(window.parts, claim)),
                torch.as_tensor(token_owners(window.sentences, articles)),
                torch.tensor([each.article for each in window.sentences]),
                torch.tensor([each.credibility for each in window.articles]),
                len(window.parts),
            )
            for window, window_states, (claim, articles) in zip(
                inputs, by_window, offsets, strict=True
            )
        ]

    def decode(self, scores: Scores[Window]) -> Iterator[list[PartVerdict]]:
        return decode_windows(scores)

    def judge_inputs(self, inputs: Sequence[Window]) -> Iterator[list[PartVerdict]]:
        """Take each pass from text to verdicts on one thread, so that no thread waits."""
        # Not through thinc, which turns dropout back on when any one thread has finished.
        network = self.network.eval()

        def read(batch: list[int]) -> list[list[PartVerdict]]:
            windows = [inputs[index] for index in batch]
            encoding = self.encode(windows, is_train=False)
            output = network(self.make_batch(windows, encoding))
            offsets = encoding.claim_offsets, encoding.passage_offsets
            return list(self.decode(Scores(windows, output, *offsets)))

        found: dict[int, list[PartVerdict]] = {}
        for batch, verdicts in self.encoder.in_passes(read, self.sizes_of(inputs)):
            found.update(zip(batch, verdicts, strict=True))
        return (found[index] for index in range(len(inputs)))

    def combine(self, probs: Tensor) -> Tensor:
        return combine_parts(probs)

    def losses(
        self, claims: Sequence[LabelledClaim], scores: Scores[Window]
    ) -> dict[str, Tensor]:
        targets = make_targets(claims, scores.claim_offsets, scores.output.probs.device)
        return {
            **reader_losses(scores.output, targets),
            "claims": claim_loss(claims, scores.output),
        }

    def loss(self, claims: Sequence[LabelledClaim], scores: Scores[Window]) -> Tensor:
        return torch.stack(list(self.losses(claims, scores).values())).sum()

    def load_ranker(self, weights: Mapping[str, Tensor]) -> None:
        self.ranker = Ranker(weights["gist.weight"].shape[1]).requires_grad_(False)
        self.ranker.load_state_dict(weights)

    def extra_files(self) -> dict[str, bytes]:
        return {} if self.ranker is None else {_RANKER_FILE: save_weights(self.ranker)}

    def load_extra_files(self, files: Mapping[str, bytes]) -> None:
        self.ranker = None
        if _RANKER_FILE in files:
            self.load_ranker(safetensors.torch.load(files[_RANKER_FILE]))
