"""The spaCy component."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..batches import batched
from ..claim_files.source_tables import read_credibility_table, read_source_facts
from ..encoders.hub import DEFAULT_ENCODER
from ..schema.claims import Claim, check_claim_text
from ..schema.extensions import OUTPUTS, copy_inputs, get_value, register_extensions, set_value
from ..schema.labels import DEFAULT_LABELS, FOREIGN, match_label
from ..text.articles import usable_articles
from ..text.language import is_foreign
from ..text.segments import has_words
from . import shipped, storage
from .card import write_card
from .concurrency import Guard
from .factory import ENGLISH
from .model import Gradients, LabelledClaim, Scores, VerifierModel
from .verdicts import PartVerdict, Verdict, abstain, decide

# spaCy's batch size counts claims alone, so a batch also ends at these sizes.
_MAX_BATCH_CLAIMS = 128
_MAX_BATCH_CHARS = 2_000_000


class ClaimVerifier(TrainablePipe):
    """Say what a Doc's articles say about its text, and which sentences say so.

    It starts as an empty shell. Its weights come from `from_disk`, `from_bytes` or
    `initialize`, or else from the shipped model when they are first needed.
    """

    model: VerifierModel

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "ehian",
        *,
        pretrained: bool = True,
        sources: Mapping[str, float] | str | None = None,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        if not isinstance(model, VerifierModel):
            raise TypeError(
                f"The model of {name!r} is {model.name!r}. Give an architecture of this "
                'package, such as "spacy-ehian.EHIAN.v1".'
            )
        register_extensions()
        super().__init__(
            vocab,
            model,
            name,
            labels=list(DEFAULT_LABELS) if model.reads_stances else [],
            label_weights=None,
            language=None,
            trained=False,
        )
        self.scorer = scorer
        self._pretrained = pretrained and shipped.fits_network(model)
        self._sources = sources
        self._credibility: dict[str, float] | None = None
        self._guard = Guard()
        self._has_warned = False
        if self._pretrained and model.encoder.name == DEFAULT_ENCODER:
            _check_language(vocab.lang, ENGLISH)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    @property
    def credibility(self) -> dict[str, float]:
        """The table of sources, by host."""
        if self._credibility is None:
            self._credibility = read_credibility_table(self._sources or {})
        return self._credibility

    @credibility.setter
    def credibility(self, table: Mapping[str, float] | str | Path) -> None:
        self._credibility = read_credibility_table(table)

    def add_label(self, label: str) -> int:
        """Add a label. Returns 0 if the model has it, under any usual spelling."""
        if not isinstance(label, str):
            raise ValueError(f"The label is {label!r}. Give a string.")
        if match_label(label, self.labels):
            return 0
        if self.model.reads_stances or self.model.is_built:
            raise self._unknown_label(label)
        self.cfg["labels"].append(label)
        return 1

    def load(self) -> None:
        """Load the weights now, not at the first claim."""
        with self._guard:
            self._require_weights()

    def check_language(self, language: str) -> None:
        """Refuse a language that the loaded weights do not read."""
        _check_language(language, self.cfg["language"])

    def __call__(self, doc: Doc) -> Doc:
        # A handler that ignores errors leaves the Doc as it was.
        return next(self.pipe([doc]), doc)

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = _MAX_BATCH_CLAIMS
    ) -> Iterator[Doc]:
        for docs in _batches(stream, min(batch_size, _MAX_BATCH_CLAIMS)):
            yield from self._annotate(docs)

    def predict(self, docs: Iterable[Doc]) -> list[Verdict]:
        """Find the verdicts, changing no Doc."""
        register_extensions()
        docs = list(docs)
        claims = [self._read(doc) for doc in docs]
        if self.model.reads_articles:
            self._warn_of_unset_articles(docs)
        self.load()
        for doc in docs:
            self.check_language(doc.lang_)
        return self.verify(claims)

    def make_claim(
        self, text: str, articles: Sequence[Mapping[str, Any]], info: Mapping[str, str]
    ) -> Claim:
        """articles, info: As `doc._.articles` and `doc._.claim_info` give them."""
        usable = usable_articles(articles, info.get("url"), self.credibility)
        question, speaker = info.get("question", ""), info.get("speaker", "")
        return Claim(check_claim_text(text), usable, question, speaker, len(articles))

    def verify(self, claims: Sequence[Claim]) -> list[Verdict]:
        """Every interface comes through here, with or without a Doc."""
        with self._guard:
            self._require_weights()
            found = self.model.judge([self.model.select(claim) for claim in claims])
        return list(map(self._decide, claims, found, strict=True))

    def set_annotations(self, docs: Iterable[Doc], verdicts: Sequence[Verdict]) -> None:
        for doc, verdict in zip(docs, verdicts, strict=True):
            for name in OUTPUTS:
                set_value(name, doc, getattr(verdict, name))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Iterable[str] | None = None,
        balance: float = 0.0,
        source_facts: dict[str, str] | None = None,
    ) -> None:
        """Get ready to train, keeping any weights that are already trained.

        labels: By default, those of the examples.
        balance: 0 weighs every claim alike, and 1 every label.
        source_facts: The paths that `read_source_facts` takes.
        """
        golds = (get_value("claim_gold", example.reference) for example in get_examples())
        names = [gold.label for gold in golds if gold]
        for label in [*(labels or ()), *sorted(set(names))]:
            self.add_label(label)
        if len(self.labels) < 2:
            raise ValueError(
                f"Training needs two labels or more, and the examples have {self.labels}. "
                'Set doc._.claim_gold = {"label": ...} on each reference Doc, or read a '
                'claim file with "spacy-ehian.Corpus.v1".'
            )
        counts = Counter(match_label(name, self.labels) for name in names)
        self.cfg["label_weights"] = [
            (len(names) / len(counts) / counts[label]) ** balance if label in counts else 1.0
            for label in self.labels
        ]
        if source_facts is not None:
            self.model.facts = read_source_facts(**source_facts)
        with self._guard:
            self._build(get_examples())

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Dropout is set in the model's config, not by `drop`."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        with self._guard:
            if not self.model.is_built:
                self._require_weights()
            model = self.model
            claims = self.read_examples(examples) if model.has_layers else []
            claims.sort(key=lambda claim: max(model.sizes_of(claim.inputs)))
            for chunk in model.chunks(claims, lambda claim: claim.inputs):
                scores, backprop = model.begin_update(
                    [x for claim in chunk for x in claim.inputs]
                )
                loss, gradients = self._loss(chunk, scores, len(claims))
                backprop(gradients)
                losses[self.name] += loss
                self.cfg["trained"] = True
            if sgd is not None:
                self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Scores) -> tuple[float, Gradients]:
        """Find the mean loss, given the model's scores for the examples' inputs."""
        claims = self.read_examples(examples)
        return self._loss(claims, scores, len(claims))

    def read_inputs(self, doc: Doc) -> list[Any]:
        """Give what the model reads: the claim's parts, with the text chosen for them."""
        return list(self.model.select(self._read(doc)))

    def read_examples(self, examples: Iterable[Example]) -> list[LabelledClaim]:
        """Give the labelled examples as the model reads them."""
        examples = list(examples)
        validate_examples(examples, "ClaimVerifier.update")
        weights = self.cfg["label_weights"] or [1.0] * len(self.labels)
        claims = []
        for example in examples:
            _restore_inputs(example)
            if (gold := get_value("claim_gold", example.reference)) is None:
                continue
            if (label := match_label(gold.label, self.labels)) is None:
                raise self._unknown_label(gold.label)
            if inputs := self.read_inputs(example.predicted):
                index = self.labels.index(label)
                claims.append(LabelledClaim(inputs, index, gold, weights[index]))
        return claims

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        # spaCy's own reader, which `spacy evaluate` always uses, drops the articles.
        repaired = [eg.predicted for eg in examples if _restore_inputs(eg)]
        for docs in _batches(repaired, _MAX_BATCH_CLAIMS):
            self.set_annotations(docs, self.predict(docs))
        return self.scorer(examples, labels=self.labels)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._to_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> ClaimVerifier:
        return self._from_files(srsly.msgpack_loads(bytes_data), "the given bytes")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.write_folder(self._to_files(), Path(path))
        write_card(Path(path).parent, self.labels, self.model)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> ClaimVerifier:
        return self._from_files(storage.read_folder(Path(path)), str(path))

    def _annotate(self, docs: list[Doc]) -> Iterator[Doc]:
        try:
            self.set_annotations(docs, self.predict(docs))
        except Exception as error:
            if len(docs) == 1:
                self.get_error_handler()(self.name, self, docs, error)
                return
        else:
            yield from docs
            return
        # One at a time, so that one bad claim does not take its batch with it.
        for doc in docs:
            yield from self._annotate([doc])

    def _read(self, doc: Doc) -> Claim:
        articles, info = get_value("articles", doc), get_value("claim_info", doc)
        return self.make_claim(doc.text, articles or (), info or {})

    def _decide(self, claim: Claim, parts: Sequence[PartVerdict]) -> Verdict:
        if not parts:
            return abstain(self.labels, self._reason(claim))
        if (language := self.cfg["language"]) is not None:
            # A foreign article among others matters once it is taken for evidence.
            cited = {hit["article"] for part in parts for hit in part.evidence}
            read = [each.text for each in claim.articles if each.index in cited or not cited]
            if is_foreign(claim.text, read, language):
                return abstain(self.labels, FOREIGN)
        return decide(claim, parts, self.model.combine, self.labels)

    def _reason(self, claim: Claim) -> str:
        lacks_articles = self.model.reads_articles and not claim.articles
        # An article can have characters and still nothing to read, such as struck text.
        return "no_articles" if lacks_articles or has_words(claim.text) else "empty_claim"

    def _loss(
        self, claims: Sequence[LabelledClaim], scores: Scores, n_claims: int
    ) -> tuple[float, Gradients]:
        loss, gradients = self.model.loss_and_gradients(claims, scores)
        return loss / n_claims, {name: d / n_claims for name, d in gradients.items()}

    def _build(self, examples: Iterable[Example] = ()) -> None:
        """Fetch the encoder and build the network, with the shipped weights if they fit."""
        if self.model.is_built:
            return
        self.model.encoder.fetch()
        claims = (claim for example in examples for claim in self.read_examples([example]))
        self.model.prepare(claims, self.cfg["label_weights"])
        self.model.build(len(self.labels))
        self.cfg["trained"] = not self.model.has_layers
        if self._pretrained and (weights := shipped.find_weights(self.model)):
            shipped.load(self.model, weights)
            language = shipped.LANGUAGES[weights]
            self.cfg.update(trained=self.model.reads_stances, language=language)

    def _require_weights(self) -> None:
        if self._pretrained and self.model.reads_stances:
            self._build()
        if not self.cfg["trained"]:
            raise ValueError(
                f"The component {self.name!r} is untrained, so its verdicts would be "
                "guesses. Initialize and train it, or load a trained pipeline. The "
                "shipped weights are used only with the default network, one of the two "
                "default encoders or a copy of it, and pretrained = true."
            )

    def _warn_of_unset_articles(self, docs: Sequence[Doc]) -> None:
        if not self._has_warned and any(get_value("articles", d) is None for d in docs):
            self._has_warned = True
            warnings.warn(
                "A claim has no articles, so it is unverified. Set them before the "
                "pipeline runs: doc = nlp.make_doc(claim); doc._.articles = [...]; "
                "doc = nlp(doc). Or add ehian_retriever before this component. "
                "(`spacy evaluate` causes this too; its scores are right.)",
                stacklevel=2,
            )

    def _unknown_label(self, label: str) -> ValueError:
        return ValueError(
            f"The label {label!r} is none of this model's: {', '.join(self.labels)}. For "
            'other labels, train a new model with task = "pooled".'
        )

    def _to_files(self) -> storage.Files:
        sources = {"setting": self._sources, "credibility": self.credibility}
        with self._guard:
            if self._pretrained and self.model.reads_stances:
                self._build()
            return storage.pack(self.cfg, sources, self.model)

    def _from_files(self, files: storage.Files, origin: str) -> ClaimVerifier:
        with self._guard:
            self.model, cfg, sources = storage.unpack(files, self.model, origin)
            self.cfg.update(cfg)
        # A table named when the pipeline is loaded replaces the saved one.
        if self._sources in (None, sources["setting"]):
            self._credibility = sources["credibility"]
        return self


def find_verifier(nlp: Language) -> ClaimVerifier:
    for _, component in reversed(nlp.pipeline):
        if isinstance(component, ClaimVerifier):
            return component
    raise ValueError(f"The pipeline has no ehian component, only {nlp.pipe_names}.")


def _check_language(language: str, wanted: str | None) -> None:
    if wanted is not None and language != wanted:
        raise ValueError(
            f"This ehian model reads English, and the language is {language!r}. For the "
            f'multilingual one, write spacy.blank("{language}").add_pipe("ehian") and name no '
            f"encoder; on the command line, give --lang {language} and no --model or --encoder."
        )


def _restore_inputs(example: Example) -> bool:
    """Copy the inputs to a predicted Doc that lacks them; say whether it did."""
    predicted, reference = example.predicted, example.reference
    lacks = get_value("articles", predicted) is None and get_value("articles", reference)
    if lacks:
        copy_inputs(reference, predicted)
    return bool(lacks)


def _batches(docs: Iterable[Doc], max_claims: int) -> Iterator[list[Doc]]:
    def n_chars(doc: Doc) -> int:
        return sum(len(article.text) for article in get_value("articles", doc) or ())

    return batched(docs, max_claims, n_chars, _MAX_BATCH_CHARS)
