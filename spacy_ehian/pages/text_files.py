"""Read a text file line by line, in bounded memory."""

import codecs
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..schema.claims import SURROGATE

MAX_LINE_CHARS = 64_000_000


def read_lines(
    path: Path, name: str, encoding: str, option: str | None = "--encoding"
) -> Iterator[str]:
    """Yield lines with their ends.

    name: What to call the file in a message.
    option: The command's option that names another encoding, if it has one.
    """
    naming = f", or name its encoding with {option}, such as cp1252 or utf-16"
    advice = f"Save it as UTF-8{naming if option else ''}."
    title = check_encoding(encoding).upper()
    # Bad bytes are let through, so that the error can name their line.
    with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        try:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARS), ""), 1):
                if len(line) == MAX_LINE_CHARS:
                    raise ValueError(
                        f"{name}, line {number}: This line is past the limit of "
                        f"{MAX_LINE_CHARS:,} characters."
                    )
                is_utf16 = number == 1 and "\0" in line[:2]
                if is_utf16 or (not line.isascii() and SURROGATE.search(line)):
                    raise ValueError(
                        f"{name}, line {number}: This is not {title} text. {advice}"
                    )
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise ValueError(f"{name} is not {title} text. {advice}") from error


def read_text(path: Path, encoding: str) -> dict[str, str]:
    return {"text": read_page_text(path, encoding)}


def read_page_text(path: Path, encoding: str) -> str:
    return "".join(read_lines(path, "Its text", encoding, "--page-encoding"))


def check_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(
            f"There is no encoding {encoding!r}. Give one such as cp1252 or utf-16."
        ) from None
