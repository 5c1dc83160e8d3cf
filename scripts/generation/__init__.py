"""Generated training examples. They are model-labelled: by the rule that made each."""
