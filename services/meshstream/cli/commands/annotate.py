"""`meshstream annotate`"""

from typing import Annotated

import typer

from meshstream.cli.options import Block, BlockTree, Files, Limit, Model, MtiFile, Threshold
from meshstream.cli.output_options import (
    HeadingFilter,
    MalignancyFilter,
    OutputFile,
    OutputFormat,
    SinceFilter,
)

app = typer.Typer()


@app.command(epilog="Example: meshstream annotate pubmed-export.nbib --model starter -o out.xlsx")
def annotate(
    files: Files,
    model: Model = None,
    format: OutputFormat = None,
    output: OutputFile = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the words that spoke most for each heading.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Use this many processes.")] = 1,
    threshold: Threshold = None,
    limit: Limit = None,
    block: Block = None,
    block_tree: BlockTree = None,
    heading: HeadingFilter = None,
    malignancy: MalignancyFilter = False,
    since: SinceFilter = None,
    mti: MtiFile = None,
) -> None:
    """Add MeSH headings, related citations and cancer mentions to citations, with no server."""
    from meshstream.cli.inputs import noting_missing_text, reading, recent
    from meshstream.cli.outputs import noting_unreadable, with_progress, writing
    from meshstream.pipeline import Pipeline
    from meshstream.screening.filters import RecordFilter
    from meshstream_shared.bundle import Bundle
    from meshstream_shared.formats.mti import attach, read_mti
    from meshstream_shared.settings import load_settings

    settings = load_settings(
        model=model, threshold=threshold, limit=limit, block=block, block_tree=block_tree
    )
    bundle = Bundle(settings.model_path())
    wanted = RecordFilter.build(heading, malignancy, since, bundle.vocabulary if heading else None)
    with (
        writing(output, format, files) as writer,
        reading(files, writer.format.keeps_originals) as records,
    ):
        records = noting_missing_text(recent(records, wanted))
        if mti:
            records = attach(records, read_mti(mti))
        if jobs == 1:
            results = Pipeline(bundle, settings).stream(records, explain)
        else:
            from meshstream.parallel import stream_in_parallel

            results = stream_in_parallel(records, settings, jobs, explain)
        counted = noting_unreadable(with_progress(results, "Annotating", writer))
        writer.write_all(record for record in counted if wanted(record))
