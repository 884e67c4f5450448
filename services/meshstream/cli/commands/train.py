import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option
from typer.core import TyperCommand

from meshstream.cli.options import Files, Jobs, MtiFile

app = typer.Typer()


class _TakingManyNeighbors(TyperCommand):
    """An option takes one value, so the rest of `--neighbors old/*.gz` would be trained on."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            if spelled[-2:-1] == ["--neighbors"] and not argument.startswith("-"):
                spelled.append("--neighbors")
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@app.command(
    cls=_TakingManyNeighbors,
    epilog="Example: meshstream train pubmed26n13*.xml.gz --vocabulary desc2026.gz --out model",
)
def train(
    files: Files,
    vocabulary: Annotated[
        list[Path],
        Option(
            metavar="FILE",
            help="MeSH, as NLM's descriptor XML or a table. Repeat it to add supplementary "
            "concepts, qualifiers or frequencies.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the bundle.")],
    validation: Annotated[
        Path | None, Option(help="Citations like those to be annotated. Default: some of FILE.")
    ] = None,
    recipe: Annotated[
        Literal["best", "paper"], Option(help="`paper` is Rios and Kavuluru's, unchanged.")
    ] = "best",
    tokenizer: Annotated[
        Literal["normalized", "scikit-learn", "treebank", "biomedical"] | None,
        Option(help="How text is cut into the SVMs' words. Default: the recipe's."),
    ] = None,
    calibrator: Annotated[
        Literal["rcut", "threshold", "metalabeler", "metalabeler+threshold"] | None,
        Option(help="How the ranked list is cut. Default: the recipe's."),
    ] = None,
    neighbors: Annotated[
        list[Path] | None,
        Option(metavar="FILE...", help="More citations, to be searched but not fitted on."),
    ] = None,
    max_citations: Annotated[
        int | None,
        Option(min=50, help="Train on a sample of this size; the rest are only indexed."),
    ] = None,
    tagger: Annotated[
        Path | None, Option(help="A model from `tagger train`. Default: the shipped one.")
    ] = None,
    mti: MtiFile = None,
    seed: Annotated[int, Option(min=0, max=2**30, help="Seeds every random choice.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Train a model bundle on citations that have MeSH headings.

    If it is cut short, the same command goes on from its last finished step.

    --vocabulary takes these files, in any order.

    Descriptors, and the qualifiers that each allows: NLM's `desc2026.gz`, or a table with the
    columns `ui`, `name`, `tree_numbers`, `entry_terms` and optionally `allowable_qualifiers`. Lists
    are joined by `|`, and a qualifier is written `Q000188=drug therapy`.

    Supplementary concepts: NLM's `supp2026.gz`, or JSON Lines of `ui`, `name`, `synonyms` and
    `mapped_to` (the UIs of headings).

    Qualifiers: a table with the columns `ui` and `name`.

    Allowable qualifiers: JSON Lines of a heading's `ui` and `allowable_qualifiers` (their names).

    Frequencies: JSON Lines of a heading's `ui` and `citations`, its count in all of PubMed.

    Only one file may hold descriptors, and the year in its name is taken for the edition. Where the
    others overlap, the later one holds.

    `train` counts the citations, says what time, memory and disk they will take, and names each
    step as it goes. It works in the hidden folder `.NAME.training` beside `--out`, and refuses to
    start if that disk is too small. With other input or options, an interrupted run starts afresh.
    The folder goes when training succeeds, and may be deleted whenever none is running.
    """
    from msgspec.structs import replace

    from meshstream.cli.inputs import Faults
    from meshstream.training import trainer
    from meshstream.training.corpus import Corpus, report_skipped
    from meshstream.training.mti import with_mti
    from meshstream.training.reading import Files as Inputs
    from meshstream.training.recipes import RECIPES
    from meshstream.training.workspace import workspace_beside
    from meshstream_shared.bundle import check_replaceable
    from meshstream_shared.formats.mesh import read_mesh
    from meshstream_shared.formats.mti import read_mti
    from meshstream_shared.formats.reading import input_files
    from meshstream_shared.runtime.progress import say

    check_replaceable(out)
    input_files([*files, *(neighbors or ())])  # A mistyped name is best found before any reading.
    mesh, supplements = read_mesh(vocabulary)
    advice = read_mti(mti) if mti else None
    chosen = RECIPES[recipe]
    chosen = replace(chosen, tokenizer=tokenizer or chosen.tokenizer, cut=calibrator or chosen.cut)
    jobs, faults = jobs or os.cpu_count() or 1, Faults()
    with workspace_beside(out) as workspace:
        corpus = Corpus.of(
            Inputs(files, faults.report),
            mesh,
            Inputs([validation], faults.report) if validation else None,
            Inputs(neighbors or (), faults.report),
            max_citations,
            seed,
            workspace,
            jobs,
        )
        report_skipped(corpus.counts())
        if advice:
            corpus, chosen = with_mti(corpus, chosen, advice)
        bundle = trainer.train(corpus, mesh, out, chosen, seed, jobs, tagger, supplements)
    micro_f = bundle.manifest.validation["micro_f"]
    say(f"Wrote model {bundle.id} to {out}. Micro-F on its validation set: {micro_f:.3f}")
    faults.exit_if_any()
