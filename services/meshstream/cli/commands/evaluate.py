"""`meshstream evaluate`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from meshstream.cli.options import AsJson, Limit, Model, Threshold, VocabularyFile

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
    threshold: Threshold = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Score predicted MeSH headings against the indexers', by BioASQ's measures."""
    import json

    from meshstream.cli.inputs import reading
    from meshstream.evaluation.cases import Pairing
    from meshstream.evaluation.flat import flat_measures
    from meshstream.evaluation.model_run import predict
    from meshstream.evaluation.predictions import cut, read_predictions
    from meshstream.pipeline import Pipeline
    from meshstream_shared.formats.mesh import read_vocabulary
    from meshstream_shared.progress import say

    with reading([gold]) as records:
        if predictions and vocabulary:
            mesh = read_vocabulary(vocabulary)
            pairing = Pairing(records)
            written = read_predictions(predictions, say)
            predicted = {key: cut(each, threshold, limit) for key, each in written.items()}
        else:
            pipeline = Pipeline.load(model, ncbi=False, threshold=threshold, limit=limit)
            mesh = pipeline.bundle.vocabulary
            pairing = Pairing(records)
            predicted = predict(pipeline, pairing)
        cases = pairing.cases(predicted, mesh)
        scores = flat_measures([c.gold for c in cases], [c.predicted.keys() for c in cases])
        print(json.dumps(scores, indent=None if as_json else 2))
