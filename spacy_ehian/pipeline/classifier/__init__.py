"""The paper's EHIAN and the baselines in a pipeline: a passage for each part and article."""
