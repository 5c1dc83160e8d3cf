"""Find and read the saved pages that a claim file's `file` column names."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from unicodedata import normalize

from ..pages.blocks import Page
from ..pages.reading import check_page, read_page, walk

LeaveOut = Callable[[str], None]


def attached_pages(
    cell: object,
    folder: Path,
    claim_file: Path | None,
    encoding: str | None,
    leave_out: LeaveOut | None,
) -> Iterator[tuple[Path, Page | None]]:
    """Yield each file with its article. With no encoding, the files are checked but not read.

    claim_file: It may lie in an attached folder, and is no evidence for its own claims.
    leave_out: Takes the message for a file in a folder that cannot be read. A file that the
        cell names must be read, and so must one file of each folder.
    """
    for files, is_folder in _find_attached(cell, folder):
        files = [file for file in files if not (claim_file and file[0].samefile(claim_file))]
        errors = []
        for path, name in files:
            try:
                check_page(path, name)
                page = read_page(path, name, encoding) if encoding else None
            except ValueError as error:
                errors.append(error)
                if not (is_folder and leave_out) or len(errors) == len(files):
                    raise
                leave_out(str(error))
            else:
                yield path, page


def _find_attached(cell: object, folder: Path) -> Iterator[tuple[list[tuple[Path, str]], bool]]:
    """For each path in a cell, yield its files with their names, and whether it is a folder."""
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
        start = name.replace("\\", "/")
        named = [(file, Path(start, file.relative_to(path)).as_posix()) for file in files]
        for file, shown in named:
            # Someone else's spreadsheet must not copy private files into a report.
            if not any(map(file.resolve().is_relative_to, (folder.resolve(), Path.cwd()))):
                raise ValueError(
                    f"The file {shown} is outside the claim file's folder and the current one. "
                    "To allow it, name a folder above it with --files."
                )
        yield named, path.is_dir()


def _locate(name: str, folder: Path) -> Path:
    """Allow for the ways in which Windows and macOS write a path."""
    name = name.strip().strip('"').replace("\\", "/")
    paths = [folder / normalize(form, name) for form in ("NFC", "NFD")]
    return next(filter(os.path.exists, [folder / name, *paths]), folder / name)
