"""Name files and publishers for a page that will be passed around."""

import re

from ..schema.sources import split_address

# Two slashes open a web address, such as //example.org/news, and not a path.
_ROOT = r"(?:(?:file:/*+|\\\\\?\\)?[A-Za-z]:[/\\]|file:/++|~[/\\]|\\\\|/(?!/))"
_ABSOLUTE = re.compile(rf"\s*{_ROOT}", re.I)
# In a message, a folder's name may hold spaces. It never ends in one, and never runs on past a
# colon, the end of a sentence or a file's extension.
_FOLDER = r"(?:(?!: |\w{3}\. |\.\w{2,8}[,.]? )[^/\\\n]){1,255}+(?<!\s)[/\\]++"
_FOLDERS = re.compile(rf"(?<![^\s'\"(=]){_ROOT}(?:{_FOLDER})*+(?=\S)", re.I)
_WEB_ADDRESS = re.compile(r"\s*(?:(?:https?:)?//|[\w.-]+\.[a-z]{2,}/)\S*\s*", re.I)
# A browser reads a backslash as a slash, and would open another host than the one shown.
_LINK = re.compile(r"https?://[^\s<>\"\\]+", re.I)


def file_name(name: str) -> str:
    """Give the last part of an absolute path, and any other name as it is."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if _ABSOLUTE.match(name) else name


def without_folders(message: str) -> str:
    """Cut each absolute path in a message down to its last part."""
    return _FOLDERS.sub("", message)


def publisher(source: str) -> str:
    """Give the host of a web address, and any other source by its name."""
    host = split_address(source)[0] if _WEB_ADDRESS.fullmatch(source) else ""
    return host or file_name(source)


def link(source: str) -> str | None:
    """Give the source if it is a web address that is safe to open."""
    return source if _LINK.fullmatch(source) else None
