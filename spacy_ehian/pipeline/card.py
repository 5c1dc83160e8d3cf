"""Write a saved pipeline's model card, in the form that the Hugging Face hub shows."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from ..files import replacing
from .model import VerifierModel

_FOOTER = "\n<!-- Written by spacy-ehian, which leaves it alone once it is edited: {} -->\n"
_CARD = """\
---
library_name: spacy
pipeline_tag: text-classification
language: {language}
{base_model}tags: [spacy, fact-checking, claim-verification, ehian]
---

# {name}

{description}

A spaCy pipeline that says what a claim's articles say about it. Its system is {system}, and
its labels are {labels}.

## Use

Install `spacy-ehian`, and fetch this folder.

```python
import spacy

nlp = spacy.load(folder)
doc = nlp.make_doc("The Harlow bridge opened in 1932.")
doc._.articles = ["The Harlow bridge opened in May 1936."]
doc = nlp(doc)
print(doc._.veracity, doc._.evidence, doc._.questioned)
```

## Scores

{scores}

## Limits

A verdict is what the given articles say, not the truth, and a confident one can be wrong.
Read the evidence before you act. `spacy-ehian audit` tests whether it reads the claim and the
articles, or has learned a shortcut. See also the licences of its encoder and training data.
"""


def write_card(folder: Path, labels: Sequence[str], model: VerifierModel) -> None:
    """Add a README to a folder that `nlp.to_disk` is writing, but keep an edited one."""
    path, meta_path = folder / "README.md", folder / "meta.json"
    if not (meta_path.is_file() and (folder / "config.cfg").is_file()):
        return
    if path.exists() and not _is_unedited(path.read_bytes().decode(errors="replace")):
        return
    meta, encoder = json.loads(meta_path.read_bytes()), model.encoder.name
    score = meta.get("performance", {}).get("veracity_macro_f1")
    # The card may be published, so it names the encoder only if that is not a local path.
    is_on_hub = encoder.count("/") == 1 and not Path(encoder).exists()
    text = _CARD.format(
        language=json.dumps(meta["lang"]),
        base_model=f"base_model: {json.dumps(encoder)}\n" if is_on_hub else "",
        name=f"{meta['lang']}_{meta['name']}",
        description=meta.get("description") or "Explainable claim verification.",
        system=model.system_name,
        labels=", ".join(f"`{label}`" for label in labels),
        scores="None were recorded. Measure it on your claims with `spacy-ehian evaluate`."
        if score is None
        else f"Macro F1 was {score:.3f} on the dev claims, which also chose this checkpoint.",
    )
    with replacing(path) as file:
        file.write(_with_checksum(text).encode())


def _with_checksum(text: str) -> str:
    """Add a footer with the text's checksum, by which a later save can detect an edit."""
    return text + _FOOTER.format(hashlib.sha256(text.encode()).hexdigest()[:12])


def _is_unedited(card: str) -> bool:
    return card == _with_checksum(card[: -len(_with_checksum(""))])
