import json
import string
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import torch
from spacy.util import fix_random_seed
from typer.testing import CliRunner

from spacy_ehian.claim_files.docs import make_doc
from spacy_ehian.cli import app
from spacy_ehian.schema.rows import parse_row
from spacy_ehian.training.corpus import make_example

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "corpus" / "sample.jsonl"
ROWS = [json.loads(line) for line in SAMPLE.read_text("utf8").splitlines()]
SHARED_DATA = ROOT.parent / "shared" / "data"
CLAIM, ARTICLES = ROWS[0]["claim"], ROWS[0]["articles"]
TINY_LIMIT = 96

needs_data = pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public data")


def make_tiny_encoder(
    folder, seed=0, labels=("entailment", "neutral", "contradiction"), n_layers=1
):
    """Save a random NLI model whose tokenizer states no length limit."""
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    chars = string.ascii_lowercase + string.digits + string.punctuation
    words = {
        word.strip(string.punctuation) for word in SAMPLE.read_text("utf8").lower().split()
    }
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *chars, *(f"##{c}" for c in chars)]
    pieces += sorted(word for word in words if word.isalpha() and len(word) > 1)
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=n_layers,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=TINY_LIMIT,
        id2label=dict(enumerate(labels)),
    )
    torch.manual_seed(seed)
    BertForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


def tiny_config(folder, encoder="Pair", task="stance", **encoder_settings):
    settings = {
        "Pair": {"hidden_layers": [-1], "precision": "float32"},
        "Static": {"width": 12},
        "Transformer": {},
    }[encoder]
    return {
        "model": {
            "task": task,
            "width": 16,
            "n_heads": 2,
            "dropout": 0.1,
            "use_sources": task == "pooled",
            "encoder": {
                "@architectures": f"spacy-ehian.{encoder}Encoder.v1",
                "name": folder,
                **settings,
                **encoder_settings,
            },
        }
    }


def train(config, n_steps=60, nlp=None, rows=ROWS, rate=0.01):
    fix_random_seed(0)
    nlp = nlp or spacy.blank("en")
    nlp.add_pipe("ehian", config=config)
    examples = [make_example(nlp, make_doc(nlp, parse_row(r, with_gold=True))) for r in rows]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = rate
    for _ in range(n_steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def claim(nlp, text=CLAIM, articles=ARTICLES, **info):
    doc = nlp.make_doc(text)
    doc._.articles = articles
    doc._.claim_info = info or None
    return doc


def verify(nlp, *args, **info):
    return nlp(claim(nlp, *args, **info))


def sample_docs(nlp):
    return [claim(nlp, row["claim"], row["articles"]) for row in ROWS]


def results(doc):
    return {name: doc._.get(name) for name in ("veracity", "evidence", "questioned")}


def assert_close(found, expected, tolerance=1e-4):
    """Compare nested results, floats within a tolerance."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for key in expected:
            assert_close(found[key], expected[key], tolerance)
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_close(*pair, tolerance)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=tolerance)
    else:
        assert found == expected


def assert_exact_offsets(doc):
    for hit in doc._.evidence:
        assert doc._.articles[hit.article]["text"][hit.start : hit.end] == hit.text
        assert all(hit.start <= word.start < word.end <= hit.end for word in hit.words)
    for span in doc._.questioned:
        assert doc.text[span.start : span.end] == span.text != ""


def run(*args, **options):
    return CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False, **options)


def invoke(*args):
    return run(*args).stdout


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def python(*args, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done
