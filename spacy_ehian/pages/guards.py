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
        if any(
            isinstance(claim, str) and len(claim.split()) >= _MIN_CLAIM_WORDS
            for claim in claims
        ):
            raise ValueError(
                "It is a file of claims, which would confirm themselves. If they are facts, "
                'rename the column "claim".'
            )


def open_archive(file: IO[bytes], limit: int, max_elements: int | None) -> zipfile.ZipFile:
    """Open a Word or Excel file, and refuse a zip bomb.

    limit: On its unpacked bytes. `zipfile` unpacks no more than the size that an entry states.
    max_elements: The limit on its XML, whose parsing takes most of the time.
    """
    if file.read(4) == _OLD_OFFICE:
        raise ValueError("It has a password, or is in the format of Office 2003.")
    if not zipfile.is_zipfile(file):
        raise ValueError("It is damaged, or is not what its name says.")
    archive = zipfile.ZipFile(file)
    # Photographs are not read and hardly shrink, so only their growth counts.
    sizes = (
        max(entry.file_size - entry.compress_size * ("/media/" in entry.filename), 0)
        for entry in archive.infolist()
    )
    if sum(sizes) > limit:
        raise ValueError(f"It unpacks past the limit of {limit:,} bytes.")
    if max_elements is not None and _count_elements(archive) > max_elements:
        raise ValueError(f"It is past the limit of {max_elements:,} elements. Split it.")
    return archive


def _count_elements(archive: zipfile.ZipFile) -> int:
    count = 0
    for entry in (entry for entry in archive.infolist() if "/media/" not in entry.filename):
        with archive.open(entry) as part:
            while chunk := part.read(1 << 20):
                count += chunk.count(b"<") - chunk.count(b"</")
    return count
