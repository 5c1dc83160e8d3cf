"""The settings of a network, as its config gives them."""

from dataclasses import dataclass

from .fusions import FUSIONS, GATED_AFFINE

NGRAM_FIELDS = ("articles", "frames", "nearby", "claim")
TASKS = ("stance", "pooled")
ABLATIONS = ("iil", "gil", "interact", "avg")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that every system has.

    width: The width of every layer.
    dropout: The dropout rate during training.
    claim_dropout, article_dropout: The share of tokens hidden in training, so that the
        network does not learn texts by heart.
    use_sources, use_speaker: Whether the system sees the articles' sources, and the speaker.
    ngrams: The fields that a linear model reads: "articles", "claim", "frames" (the articles
        with the claim's words blanked) and "nearby" (the words around those blanks).
        It also sees the domains with `use_sources`, and the speaker with `use_speaker`.
    """

    width: int = 0
    dropout: float = 0.0
    claim_dropout: float = 0.0
    article_dropout: float = 0.0
    use_sources: bool = False
    use_speaker: bool = False
    ngrams: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not set(self.ngrams) <= set(NGRAM_FIELDS):
            raise ValueError(
                f"The ngrams are {list(self.ngrams)}. Give any of {', '.join(NGRAM_FIELDS)}."
            )


@dataclass(frozen=True, kw_only=True)
class EHIANSettings(Settings):
    """The further settings of EHIAN.

    task: "stance" is the reader, which gives stances and weighs them by credibility.
        "pooled" is the paper's classifier, for any labels.
    n_heads, n_blocks, attention_dropout: The settings of the self-attention modules.
    window: The length of a convolution over the tokens, or 0 for none. It gives context to
        the states of a static encoder.
    fusion: How the source vector is fused. "concatenation" is the paper's -Affine.
    without: The part to leave out in an ablation: the internal interaction layer ("iil"), the
        global one ("gil"), the symmetric interaction ("interact") or the average article
        ("avg").
    """

    task: str
    n_heads: int
    n_blocks: int
    attention_dropout: float
    window: int = 0
    fusion: str = GATED_AFFINE
    without: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        choices = {"task": TASKS, "fusion": FUSIONS, "without": (*ABLATIONS, None)}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(
                    f"The setting {name} is {value!r}. Give one of "
                    f"{', '.join(filter(None, allowed))}."
                )
        if self.width % self.n_heads:
            raise ValueError(
                f"The width, {self.width}, must be a multiple of n_heads, {self.n_heads}."
            )
        if self.use_speaker and not self.ngrams:
            raise ValueError("EHIAN sees the speaker through its ngrams alone. Set those too.")
        if self.task == "stance" and self.ngrams:
            raise ValueError('N-grams have no stance. Set task = "pooled", or leave them out.')
