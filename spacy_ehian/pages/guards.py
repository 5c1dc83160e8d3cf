"""Refuse the files that must not be read as articles."""

import zipfile
from collections.abc import Mapping, Sequence
from typing import IO, Any, NoReturn

_MIN_CLAIM_WORDS = 4
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def refuse_verdicts() -> NoReturn:
    raise ValueError("It is a report of earlier verdicts, which would confirm themselves.")


def check_not_claims(records: Sequence[Mapping[str, Any]]) -> None:
    """Refuse a table of claims or of results, which may lie in the folder of their sources."""
    for record in records:
        if "veracity_label" in record or {"veracity", "questioned"} <= record.keys():
            refuse_verdicts()
        claims = (value for name, value in record.items() if name.casefold() == "claim")
        # An insurer's column of this name holds a number or a code.
        if any(isinstance(x, str) and len(x.split()) >= _MIN_CLAIM_WORDS for x in claims):
            raise ValueError(
                "It is a file of claims, which would confirm themselves. If they are facts, "
                'rename the column "claim".'
            )


def open_archive(file: IO[bytes], limit: int) -> zipfile.ZipFile:
    """Open a Word or Excel file, and refuse a zip bomb.

    limit: On its unpacked bytes. `zipfile` unpacks no more than the size that an entry states.
    """
    if file.read(4) == _OLD_OFFICE:
        raise ValueError("It has a password, or is in the format of Office 2003.")
    archive = zipfile.ZipFile(file)
    # Photographs are not read and hardly shrink, so only their growth counts.
    sizes = (
        max(entry.file_size - entry.compress_size * ("/media/" in entry.filename), 0)
        for entry in archive.infolist()
    )
    if sum(sizes) > limit:
        raise ValueError(f"It unpacks past the limit of {limit:,} bytes.")
    return archive
