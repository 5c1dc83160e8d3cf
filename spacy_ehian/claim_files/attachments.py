"""Find the saved pages that a claim file's `file` column names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from ..pages.reading import check_page, walk


def find_attached(cell: object, folder: Path) -> Iterator[tuple[Path, str]]:
    """Yield each file with its name. A cell may list several, or name a folder."""
    if not isinstance(cell, str):
        raise ValueError(f"The file is {cell!r:.60}. Give a path, such as pages/report.pdf.")
    is_one = os.path.exists(_locate(cell, folder))
    for name in filter(None, map(str.strip, [cell] if is_one else re.split(r"[;\n|]", cell))):
        if re.match(r"https?://", name, re.I):
            raise ValueError(
                f"The file {name:.100} is a web address, and no page is fetched. Save the "
                "page, and give its path."
            )
        path = _locate(name, folder)
        if not os.path.exists(path):
            raise ValueError(
                f"The file {name:.200} is not in {folder.resolve()}. Correct its path, or "
                "name its folder with --files. If it is no article, give --column file=."
            )
        files = list(walk(path)) if path.is_dir() else [path]
        if not files:
            raise ValueError(f"The folder {name} has no files.")
        for file in files:
            own = Path(name.replace("\\", "/"), file.relative_to(path)).as_posix()
            # Someone else's spreadsheet must not copy private files into a report.
            if not any(map(file.resolve().is_relative_to, (folder.resolve(), Path.cwd()))):
                raise ValueError(
                    f"The file {own} is outside the claim file's folder and the current one. "
                    "To allow it, name a folder above it with --files."
                )
            check_page(file, own)
            yield file, own


def _locate(name: str, folder: Path) -> Path:
    """Allow for the ways in which Windows and macOS write a path."""
    name = name.strip().strip('"').replace("\\", "/")
    paths = [folder / normalize(form, name) for form in ("NFC", "NFD")]
    return next(filter(os.path.exists, [folder / name, *paths]), folder / name)
