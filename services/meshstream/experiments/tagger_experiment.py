"""MTag's comparison (Jin et al. 2006): the CRF, with and without its domain features, against
string matching with the NCI list, with the training mentions, and with both."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from meshstream.evaluation.tagger_scores import score_tagger, scores_of, span_counts
from meshstream.malignancy_tagger import MalignancyTagger, training
from meshstream.malignancy_tagger.lexicon_sources import read_terms
from meshstream.malignancy_tagger.model import read_model
from meshstream.malignancy_tagger.words import Passage
from meshstream_shared.errors import InputError
from meshstream_shared.formats.annotated_corpus import Document, read_corpus
from meshstream_shared.records import TEXT_FIELDS, Citation, Span
from meshstream_shared.runtime.progress import say

SYSTEMS = {
    "nci_list": "String matching: NCI list",
    "training_mentions": "String matching: training mentions",
    "both_lists": "String matching: both",
    "crf_general": "CRF without domain features",
    "crf_domain": "CRF with domain features",
}
Comparison = dict[str, dict[str, dict[str, Any]]]
"""Scores by corpus, then by system."""


def compare_taggers(folder: Path, nci_list: Path, only: Sequence[str] = ()) -> Comparison:
    """Train on each NAME.train.pubtator and NAME.dev.pubtator, and score on NAME.test.pubtator."""
    corpora = _corpora(folder, only)
    terms = [term.text for term in read_terms(nci_list)]
    lexicon = read_model().lexicon
    comparison = {}
    for name, (train, test) in corpora.items():
        say(f"{name}: training two taggers on {len(train):,} documents.")
        mentions = [each.text for document in train for each in document.annotations]
        lists = {"nci_list": terms, "training_mentions": mentions, "both_lists": terms + mentions}
        scores = {system: _score_list(names, test) for system, names in lists.items()}
        for system, known in (("crf_general", None), ("crf_domain", lexicon)):
            scores[system] = score_tagger(MalignancyTagger(training.train(train, known), {}), test)
        comparison[name] = scores
    return comparison


def comparison_table(comparison: Comparison) -> str:
    lines = []
    for name, systems in comparison.items():
        gold = systems["crf_domain"]["counts"]["gold"]
        title = f"{name} ({gold:,} mentions, exact span)"
        lines.append(f"{title:<44}Precision  Recall  F      95% interval")
        for system, scores in systems.items():
            low, high = scores["intervals"]["f"]
            lines.append(
                f"  {SYSTEMS[system]:<42}{scores['precision']:<11.3f}{scores['recall']:<8.3f}"
                f"{scores['f']:<7.3f}{low:.3f}-{high:.3f}"
            )
        lines.append("")
    return "\n".join(lines).rstrip()


class StringMatcher:
    """The paper's baseline: whole words, exactly but for case, and the longest match first."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = {tuple(Passage(term.lower()).written) for term in terms}
        self._openings = {term[:size] for term in self._terms for size in range(len(term) + 1)}

    def find(self, citation: Citation) -> Iterator[Span]:
        for field in TEXT_FIELDS:
            passage = Passage(citation.text_of(field))
            words = tuple(word.lower() for word in passage.written)
            first = 0
            while first < len(words):
                longest = stop = first
                while stop < len(words) and words[first : stop + 1] in self._openings:
                    stop += 1
                    longest = stop if words[first:stop] in self._terms else longest
                if longest > first:
                    yield Span(field, *passage.characters(first, longest))
                first = max(longest, first + 1)


def _score_list(terms: Iterable[str], test: Sequence[Document]) -> dict[str, Any]:
    matcher = StringMatcher(terms)
    return scores_of([span_counts(gold, matcher.find(citation)) for citation, gold in test])


def _corpora(folder: Path, only: Sequence[str]) -> dict[str, tuple[list[Document], list[Document]]]:
    def split(name: str, part: str) -> Path:
        return folder / f"{name}.{part}.pubtator"

    tested = (path.name.removesuffix(".test.pubtator") for path in folder.glob("*.test.pubtator"))
    names = sorted(name for name in tested if split(name, "train").is_file())
    if not names:
        raise InputError(f"{folder} holds no pair of NAME.train.pubtator and NAME.test.pubtator.")
    if unknown := set(only) - set(names):
        raise InputError(f"{folder} has no corpus {min(unknown)!r}. It has {', '.join(names)}.")
    corpora = {}
    for name in only or names:
        test = read_corpus([split(name, "test")])
        held_out = {document.citation.id for document in test}
        train = read_corpus(filter(Path.is_file, (split(name, "train"), split(name, "dev"))))
        corpora[name] = [each for each in train if each.citation.id not in held_out], test
    return corpora
