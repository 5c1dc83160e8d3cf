"""The records that go in and come out: claims, articles, labels, limits and Doc attributes."""
