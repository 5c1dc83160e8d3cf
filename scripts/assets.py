"""Download and check the assets of project.yml.

`spacy project assets` succeeds after a failed download or a wrong checksum, so the
workflows use this instead.
"""

import hashlib
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import srsly
import typer

from spacy_ehian.files import replacing
from spacy_ehian.report.errors import run

from .corpora.tables import table_names

_TIMEOUT_SECONDS = 60


def fetch(folders: list[Path], project: Path = Path("project.yml")) -> None:
    """Make sure of every asset in these folders."""
    settings = srsly.read_yaml(project)
    assets, tables = settings["assets"], settings["table_assets"]
    for folder in folders:
        wanted = [each for each in assets + tables if Path(each["dest"]).is_relative_to(folder)]
        if not wanted:
            raise ValueError(f"{project} lists no asset in {folder}.")
        for asset in wanted:
            path, urls = project.parent / asset["dest"], {}
            for name in table_names(path.parent) if asset in tables else [""]:
                urls[path / name] = f"{asset['url']}/{name}".rstrip("/")
            for file, url in urls.items():
                if not file.exists():
                    _download(url, file)
            _check(path, b"".join(file.read_bytes() for file in urls), asset["checksum"])
            print(f"Checked {path}")


def _download(url: str, path: Path) -> None:
    print(f"Downloading {path}", flush=True)
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, replacing(path) as file:
            shutil.copyfileobj(response, file)
    except (OSError, HTTPException) as error:
        raise OSError(
            f"{path} is missing, and could not be downloaded from {url} ({error}). Put "
            "a copy there, or try again."
        ) from error


def _check(path: Path, content: bytes, expected: str) -> None:
    found = hashlib.md5(content, usedforsecurity=False).hexdigest()
    if found != expected:
        raise ValueError(
            f"{path} is corrupt: its checksum is {found}, not {expected}. Delete it, "
            "and it will be downloaded again."
        )


if __name__ == "__main__":
    run(lambda: typer.run(fetch))
