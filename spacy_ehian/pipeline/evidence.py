"""Choose the sentences to show as evidence, and place them in the user's articles."""

from collections.abc import Iterator

import numpy as np

from ..network.rule import NEITHER
from ..schema.claims import STANCES
from ..text.passages import Sentence
from ..text.sentences import Span
from .readings import Annotation, Reading
from .words import SCORE_DIGITS, score_words, top_words

_MAX_SENTENCES_PER_ARTICLE = 3
# A model that only ranks shows a further sentence if it scores this share of the best.
_MIN_SENTENCE_SHARE = 0.6
# One that reads stances shows a sentence that is this likely to be evidence.
_MIN_EVIDENCE = 0.4


def ranked_evidence(reading: Reading) -> Iterator[Annotation]:
    for sentence, _, share in _best_sentences(reading):
        if share >= _MIN_SENTENCE_SHARE:
            yield _evidence(reading, sentence, reading.weight * share, None)


def stance_evidence(reading: Reading, side: int | None) -> Iterator[Annotation]:
    """side: The one that the article takes, if any. Its best sentence is then always shown."""
    assert reading.stances is not None
    leaning = int(reading.stances[:NEITHER].argmax()) if side is None else side
    strength = reading.weight * float(reading.stances[leaning])
    for sentence, probability, share in _best_sentences(reading):
        is_likely = probability * (1 - reading.stances[NEITHER]) >= _MIN_EVIDENCE
        if is_likely or (side is not None and share == 1):
            yield _evidence(reading, sentence, strength * share, STANCES[leaning])


def _best_sentences(reading: Reading) -> Iterator[tuple[Sentence, float, float]]:
    """Yield sentences, each with its probability, and that as a share of the best one's."""
    log_probs = -np.logaddexp(0, -reading.sentence_logits)
    shares = np.exp(log_probs - log_probs.max()).round(SCORE_DIGITS)
    for i in np.argsort(-shares, kind="stable")[:_MAX_SENTENCES_PER_ARTICLE]:
        yield reading.passage.sentences[i], float(np.exp(log_probs[i])), float(shares[i])


def _evidence(
    reading: Reading, sentence: Sentence, score: float, stance: str | None
) -> Annotation:
    article, (start, end), offset = sentence
    text, shift = reading.passage.text, start - offset
    words = score_words(text, Span(offset, offset + end - start), *reading.passage_tokens)
    return {
        "article": article.index,
        "start": start,
        "end": end,
        "text": article.text[start:end],
        "source": article.source,
        **article.origin(start),
        "credibility": article.credibility,
        "score": score,
        "stance": stance,
        "words": [
            {"start": word.start + shift, "end": word.end + shift, "score": word.score}
            for word in top_words(words, text)
        ],
    }
