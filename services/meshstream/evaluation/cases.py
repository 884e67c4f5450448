"""Pairs the indexers' answers with predictions, and says aloud whatever bears on the scores."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from meshstream.evaluation.predictions import PredictedRecord, Prediction
from meshstream_shared.errors import InputError
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.runtime.progress import say


class Case(NamedTuple):
    """One citation's headings as UIs. One that the vocabulary lacks stays as it was given."""

    gold: frozenset[str]
    predicted: Prediction
    indexing_method: str | None = None


class Pairing:
    """The labelled citations of a gold file, and the counts of all that was irregular."""

    def __init__(self, records: Iterable[InputRecord]) -> None:
        current = current_citations(records)
        self.gold = [citation for citation in current if citation.mesh]
        self.counts: dict[str, int] = {}
        if not self.gold:
            raise InputError(
                "No gold citation has MeSH headings to compare with. Only MEDLINE records carry "
                "them; in JSON they are `mesh`."
            )
        self.note(
            "unlabelled",
            len(current) - len(self.gold),
            "Gold citations skipped for having no headings: {:,}.",
        )

    def note(self, name: str, count: int, message: str) -> None:
        self.counts[name] = count
        if count:
            say(message.format(count))

    def cases(
        self, predictions: Mapping[str, PredictedRecord], vocabulary: Vocabulary
    ) -> list[Case]:
        missing = sum(citation.id not in predictions for citation in self.gold)
        if missing == len(self.gold):
            raise InputError(
                "No prediction has the id of a gold citation. Both files must name their "
                f"citations alike; the first gold id is {self.gold[0].id!r}."
            )
        self.note("unpredicted", missing, "Gold citations with no prediction, so missed: {:,}.")
        self.note(
            "predictions_without_gold",
            len(predictions) - (len(self.gold) - missing),
            "Predictions ignored for having no labelled gold citation: {:,}.",
        )
        cases = [_case(each, predictions.get(each.id), vocabulary) for each in self.gold]
        self._note_unknown("gold", [case.gold for case in cases], vocabulary)
        self._note_unknown("predicted", [case.predicted for case in cases], vocabulary)
        return cases

    def _note_unknown(
        self, side: str, headings: Sequence[Iterable[str]], vocabulary: Vocabulary
    ) -> None:
        unknown = Counter(ui for uis in headings for ui in uis if ui not in vocabulary.row_of)
        self.counts[f"unknown_{side}_headings"] = unknown.total()
        if unknown:
            say(
                f"{side.capitalize()} headings that this MeSH edition lacks, scored as written: "
                f"{unknown.total():,}, such as {min(unknown)!r}."
            )


def _case(citation: Citation, result: PredictedRecord | None, vocabulary: Vocabulary) -> Case:
    prediction = result.heading_scores() if result else {}
    return Case(
        frozenset(vocabulary.resolve(heading) or heading for heading in citation.mesh or ()),
        {vocabulary.resolve(heading) or heading: score for heading, score in prediction.items()},
        citation.indexing_method,
    )
