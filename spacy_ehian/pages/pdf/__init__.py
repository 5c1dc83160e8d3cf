"""Read a PDF file by the layout of its pages."""
