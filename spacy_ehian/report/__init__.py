"""Show results to a person: the HTML page, the notebook and the terminal."""
