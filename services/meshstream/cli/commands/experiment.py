"""`meshstream experiment`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from meshstream.cli.options import AsJson

app = typer.Typer()


@app.command(epilog="Example: meshstream experiment --corpora corpora --lexicon neoplasms.tsv")
def experiment(
    corpora: Annotated[
        Path,
        Option(metavar="DIR", help="A folder of NAME.train, NAME.dev and NAME.test.pubtator."),
    ],
    lexicon: Annotated[
        Path, Option(metavar="FILE", help="The NCI list of neoplasms, for string matching.")
    ],
    corpus: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this corpus. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Reproduce the papers' tables on your corpus."""
    import json

    from meshstream.evaluation.tagger_experiment import compare_taggers, comparison_table

    comparison = compare_taggers(corpora, lexicon, corpus or ())
    print(json.dumps({"tagger": comparison}) if as_json else comparison_table(comparison))
