"""The default model in a pipeline: windows in, stances and evidence out."""
