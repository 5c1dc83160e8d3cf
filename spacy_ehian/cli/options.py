"""The arguments and options that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..claim_files.columns import ROLES, check_chosen
from ..claim_files.reading import ClaimFile
from ..claim_files.records import ReadOptions
from ..jobs.gate import Gate
from ..jobs.loading import PipelineSpec
from ..jobs.survey import check_apart
from ..pages.text_files import check_encoding
from ..report.errors import say
from ..training.configs import DEFAULT, NAMES

PIPELINE_HELP = f'A saved pipeline, an installed one, or "{DEFAULT}".'
SYSTEM_HELP = f"One of {', '.join(NAMES)}; or a .cfg file. Several are merged in order."
_LANGUAGE_HELP = (
    "The language of the texts, such as de, or xx for a mixture. Any but en gives the default "
    "model its multilingual encoder and weights."
)

Claims = Annotated[
    str,
    Argument(
        help="A .jsonl, .json, .csv, .tsv, .xlsx, .parquet or .spacy file; - for standard "
        "input; or a Hugging Face data set's folder or OWNER/NAME. It needs a column for the "
        "claim (claim, statement, answer), and one for articles (article, evidence, context, "
        "contexts) or for saved pages (file).",
        show_default=False,
    ),
]
Model = Annotated[str, Option("--model", "-m", help=PIPELINE_HELP)]
Lang = Annotated[str | None, Option(help=_LANGUAGE_HELP, metavar="CODE", show_default="en")]
GpuId = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]


def _reading(text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading the claims", **more)


def _verifying(text: str, **more: Any) -> Any:
    return Option(help=text, rich_help_panel="Verifying", **more)


@dataclass
class Reading:
    column: Annotated[
        list[str] | None,
        _reading(
            f"Say which column has a role, as in claim=Headline; ROLE= says that none has. "
            f"Repeat it for several. The roles: {', '.join(ROLES)}.",
            metavar="ROLE=NAME",
        ),
    ] = None
    each_row: Annotated[
        bool, _reading("Do not gather the rows that share a claim and an id.", "--each-row")
    ] = False
    files: Annotated[
        Path | None,
        _reading("Where the file column's paths start. Else the claim file's folder."),
    ] = None
    encoding: Annotated[str, _reading("Of the claim file, such as cp1252.")] = "utf-8"
    page_encoding: Annotated[str, _reading("Of saved text and Markdown files.")] = "utf-8"
    format: Annotated[str | None, _reading("Such as csv, if the name does not say.")] = None
    split: Annotated[
        str | None, _reading("A data set's split, or a workbook's sheet.", "--split", "--sheet")
    ] = None
    subset: Annotated[str | None, _reading("A data set's subset, or config.")] = None

    def open(
        self, given: str, output: Path | None, *, needs_articles: bool = True
    ) -> ClaimFile:
        """Open a claim file, and say how its columns are read."""
        if output is not None and output.is_dir():
            raise ValueError(f"The output {output} is a folder. Name a file.")
        check_apart(output, given)
        if wrong := [each for each in self.column or () if "=" not in each]:
            raise ValueError(f"--column {wrong[0]} has no role. Write it as claim={wrong[0]}.")
        pairs = (each.partition("=") for each in self.column or ())
        options = ReadOptions(
            columns=check_chosen((role.strip().lower(), name) for role, _, name in pairs),
            encoding=check_encoding(self.encoding),
            page_encoding=check_encoding(self.page_encoding),
            format=self.format,
            split=self.split,
            subset=self.subset,
            files=str(self.files) if self.files else None,
            each_row=self.each_row,
            needs_articles=needs_articles,
        )
        claims = ClaimFile(given, options)
        if described := claims.describe_columns():
            say(f"Reading {claims.name} with {described}.")
        return claims


@dataclass
class Verifying:
    sources: Annotated[
        Path | None,
        _verifying(
            "A CSV or Excel table with a domain and its credibility, from 0 to 1, on each row.",
            metavar="TABLE",
        ),
    ] = None
    collection: Annotated[
        Path | None,
        _verifying(
            "A folder of saved pages, or a .jsonl file of articles, to search for each claim "
            "that has no articles."
        ),
    ] = None
    encoder: Annotated[
        str | None, _verifying("A local folder that holds the default model's encoder.")
    ] = None
    lang: Annotated[str, _verifying(_LANGUAGE_HELP, metavar="CODE")] = "en"
    gpu_id: Annotated[int, _verifying("The GPU to use, or -1 for the CPU.")] = -1

    def spec(self, model: str, page_encoding: str, output: Path | None) -> PipelineSpec:
        for given in (self.sources, self.collection, None if model == DEFAULT else model):
            check_apart(output, given)
        return PipelineSpec(
            model,
            self.encoder,
            self.sources,
            self.collection,
            page_encoding,
            self.gpu_id,
            self.lang,
        )


@dataclass
class Gating:
    fail_on: Annotated[
        list[str] | None,
        Option(
            help="Exit with 4 if a claim gets one of these labels, such as refuted,mixed.",
            metavar="LABEL,...",
            rich_help_panel="As a gate",
        ),
    ] = None
    min_support: Annotated[
        float | None,
        Option(
            help="Exit with 4 if a claim is supported with a lower probability. Without "
            "--fail-on, every other label fails too.",
            min=0,
            max=1,
            metavar="P",
            rich_help_panel="As a gate",
        ),
    ] = None

    def gate(self) -> Gate:
        if self.min_support is not None and not 0 <= self.min_support <= 1:
            raise ValueError(f"--min-support is {self.min_support}. Give a number from 0 to 1.")
        labels = [label.strip() for each in self.fail_on or () for label in each.split(",")]
        return Gate(labels, self.min_support)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give typer the fields of each parameter that is a dataclass as options."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def grouped(**given: Any) -> None:
        made = {n: groups[n](**{key: given.pop(key) for key in fields[n]}) for n in groups}
        command(**given, **made)

    flat = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in parameters
        for parameter in fields.get(name, {name: parameters[name]}).values()
    ]
    grouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped
