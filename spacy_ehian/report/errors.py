"""How the commands fail: in a plain sentence, with no traceback."""

import os
import sys
from collections.abc import Callable

# The exit status of a job that finished, but left out some of its input.
INCOMPLETE = 3
# That of a job in which a claim failed --fail-on or --min-support.
FAILED_GATE = 4


def run(command: Callable[[], object]) -> None:
    try:
        command()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {printable(str(error))}")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Put text on one line, and show its control characters instead of obeying them."""
    return "".join(
        char if char.isprintable() else ascii(char)[1:-1] for char in " ".join(text.split())
    )
