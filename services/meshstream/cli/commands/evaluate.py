"""`meshstream evaluate`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, BadParameter, Option

from meshstream.cli.options import AsJson, Limit, Model, MtiFile, Threshold, VocabularyFile

app = typer.Typer()


@app.command(epilog="Example: meshstream evaluate pubmed26n1334.xml.gz --model model")
def evaluate(
    gold: Annotated[Path, Argument(help="Citations with the indexers' headings, in any format.")],
    model: Model = None,
    predictions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Score this instead: enriched JSON or a BioASQ submission."),
    ] = None,
    vocabulary: VocabularyFile = None,
    mti: MtiFile = None,
    threshold: Threshold = None,
    limit: Limit = None,
    per_heading: Annotated[
        bool, Option("--per-heading", help="List every heading's scores, not only check tags'.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score predicted MeSH headings against the indexers', by BioASQ's measures.

    Major topics, subheadings, study types and supplementary concepts are scored if both have them.
    """
    if predictions and (model or mti):
        raise BadParameter("--predictions takes the place of --model and --mti.")
    if predictions and not vocabulary:
        raise BadParameter("--predictions needs --vocabulary, for the names and the hierarchy.")
    if vocabulary and not predictions:
        raise BadParameter("--vocabulary goes with --predictions. A model holds its own.")
    if gold == predictions == Path("-"):
        raise BadParameter("Only one of GOLD and --predictions can be standard input.")

    import json

    from meshstream.cli.inputs import reading
    from meshstream.evaluation.cases import Pairing
    from meshstream.evaluation.predictions import cut, read_predictions
    from meshstream.evaluation.record_scores import record_scores
    from meshstream.evaluation.scores import scores_of
    from meshstream.evaluation.summary import summary
    from meshstream_shared.formats.mesh import read_vocabulary
    from meshstream_shared.formats.mti import read_mti
    from meshstream_shared.runtime.progress import say

    faults: list[str] = []

    def report(fault: str) -> None:
        faults.append(fault)
        say(fault)

    with reading([gold]) as records:
        if predictions and vocabulary:
            mesh, pairing = read_vocabulary(vocabulary), Pairing(records)
            written = read_predictions(predictions, report)
            predicted = {key: cut(each, threshold, limit) for key, each in written.items()}
        else:
            from meshstream.experiments.model_run import predict
            from meshstream.pipeline import Pipeline

            # NCBI's neighbors of an indexed citation are computed from its own headings.
            pipeline = Pipeline.load(model, ncbi=False, threshold=threshold, limit=limit)
            mesh, pairing = pipeline.bundle.vocabulary, Pairing(records)
            predicted = predict(pipeline, pairing, read_mti(mti) if mti else None)
        scores = scores_of(pairing.cases(predicted, mesh), mesh, per_heading)
        scores |= record_scores(pairing.gold, predicted.values(), mesh)
        print(json.dumps(scores | {"counts": pairing.counts}) if as_json else summary(scores))
    if faults:
        raise typer.Exit(1)
