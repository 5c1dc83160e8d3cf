"""The networks, in plain PyTorch. Nothing here knows of spaCy."""
