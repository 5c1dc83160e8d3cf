"""The command that runs the server."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from ..jobs.job import load_for_job
from ..report.errors import say
from ..server.access import Access
from ..training.configs import DEFAULT
from .options import Model, Verifying


def serve(
    *,
    host: Annotated[
        str, Option(help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535)] = 8000,
    token: Annotated[
        str | None,
        Option(envvar="SPACY_EHIAN_TOKEN", help='Clients send "Authorization: Bearer TOKEN".'),
    ] = None,
    model: Model = DEFAULT,
    verifying: Verifying,
) -> None:
    """Answer POST /verify with verdicts, and show a page for pasting a text at /."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ValueError(
            'The server needs an extra. In a checkout, run: pip install ".[server]"'
        )
    access, spec = Access.for_address(host, token), verifying.spec(model, "utf-8", None)
    from ..server.app import listen, make_app, run_app

    with listen(host, port) as listener:
        nlp, _ = load_for_job(spec)
        name = f"[{host}]" if ":" in host else host
        say(f"Serving on http://{name}:{listener.getsockname()[1]}/")
        run_app(make_app(nlp, access, searches=spec.searches), listener)
