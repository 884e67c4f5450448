import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from meshstream.cli.options import Jobs, Model

app = typer.Typer()


@app.command(epilog="Example: meshstream extend updates/ --model models/2026 --out models/week-02")
def extend(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the new bundle.")],
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...", help="Indexed citations, revisions and deletions; - is stdin."
        ),
    ] = None,
    model: Model = None,
    vocabulary: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="A newer MeSH, as NLM's descriptor XML or a table. Repeat it to add "
            "supplementary concepts, qualifiers or frequencies.",
        ),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Make a bundle that also knows more indexed citations, or a newer MeSH, without training.

    It takes a bundle of any release or recipe. It builds the neighbor indexes and the ranker's
    tables again, and corrects the `best` recipe's SVMs if at least 1% of the citations are new. The
    trees, the thresholds and the SVMs' words stay, so training on everything still scores higher.
    The same input gives the same bundle, and giving it again changes nothing.

    A record with text and headings is added, or replaces the one with its id. A deletion, or a
    record that lacks text or headings, removes that one. A record is skipped if its version is
    lower than the model has met (bundles of 0.1.0 count as first versions), or if it has a new id
    and a known citation's text.

    What a revised or removed citation once taught the SVMs and the rates of matches, stars and
    subheadings stays.

    `--vocabulary` takes a whole edition of MeSH, and its other files as `train` does. An older
    edition is refused, and so is one that lacks a tenth of the model's headings.

    A new heading is predicted from its names, and gets subheadings if the files say which it
    allows. A renamed heading gets its new name. A retired one passes its citations to the heading
    that now has its name as a term, or goes away. Mentions are linked by the tagger's own table
    first, so they may still name a retired heading.

    The manifest's `extended_from` has the ids of the bundle that was extended and of the one first
    trained. Its `validation` is empty: score the new bundle with `evaluate`. `--out` may be the
    model's own folder, which is replaced only once the new one is whole; on Kafka, use a new folder
    and roll it out.
    """
    if not (files or vocabulary):
        raise typer.BadParameter("Give files of citations, a --vocabulary, or both.")
    from meshstream.cli.inputs import Faults
    from meshstream.extending import extender
    from meshstream.packing import open_model
    from meshstream.training.corpus import report_skipped
    from meshstream.training.reading import Files
    from meshstream_shared.bundle import check_replaceable
    from meshstream_shared.formats.mesh import read_mesh
    from meshstream_shared.runtime.progress import say
    from meshstream_shared.settings import load_settings

    check_replaceable(out)
    old, faults = open_model(load_settings(model=model)), Faults()
    mesh, supplements = read_mesh(vocabulary) if vocabulary else (None, None)
    records = Files(files or (), faults.report)
    new = extender.extend(old, records, out, mesh, supplements, jobs or os.cpu_count() or 1)
    counts = new.manifest.corpus
    report_skipped(counts)
    say(
        f"Wrote model {new.id} to {out}. It knows {counts['indexed']:,} citations: "
        f"{counts['added']:,} added, {counts['replaced']:,} replaced and "
        f"{counts['removed']:,} removed since {old.id}."
    )
    faults.exit_if_any()
