"""The flags that choose which records are written, where and how."""

from pathlib import Path
from typing import Annotated

from typer import Option

from meshstream_shared.formats.names import Format

OutputFormat = Annotated[
    Format | None,
    Option(
        "--format",
        metavar="F",
        case_sensitive=False,
        help=f"One of {', '.join(Format)}. Default: what -o's name says, else jsonl.",
    ),
]
OutputFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="OUT", help="Write this file. Default: standard output."),
]
HeadingFilter = Annotated[
    list[str] | None,
    Option(
        "--heading",
        metavar="HEADING",
        help="Keep citations predicted to have this heading or one beneath it. Repeat for any of "
        "several.",
    ),
]
MalignancyFilter = Annotated[
    bool,
    Option("--malignancy", help="Keep citations with a mention that is not negated or benign."),
]
SinceFilter = Annotated[
    str | None,
    Option(
        "--since",
        metavar="DATE",
        help="Keep citations added to PubMed on or after YYYY-MM-DD; 7d is seven days ago.",
    ),
]
