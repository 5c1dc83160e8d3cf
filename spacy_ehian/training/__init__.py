"""Train a pipeline on a user's claims, calibrate it and audit it."""
