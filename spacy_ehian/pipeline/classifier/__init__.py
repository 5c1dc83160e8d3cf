"""Run the paper's EHIAN and the baselines, which are all classifiers, in a pipeline."""
