"""Read a saved web page as a browser shows it."""
