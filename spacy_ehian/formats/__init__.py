"""The files that people have, in and out: claim files, saved pages and reports."""
