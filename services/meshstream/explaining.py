"""The pass after the stages that adds the SVM's strongest words to each heading's evidence.

`evidence.words`: With `--explain`, up to five words and pairs that raised its SVM's score most,
strongest first and as the model spells them: `mouse` for "Mice". Stop words, bare numbers and
single letters are no reasons, and "patients with" counts for `patient`.
"""

from collections import defaultdict
from collections.abc import Mapping, Set

from msgspec.structs import replace

from meshstream.svm_scorer import SvmScorer
from meshstream.svm_scorer.explanation import contributions
from meshstream.tokenizer.offsets import offsets_of
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import TEXT_FIELDS, Span
from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.forms import STOP_WORDS, form_of
from meshstream_shared.work import Work

STRONGEST_WORDS = 5
MAX_WORD_SPANS = 10_000
"""For one citation, shared equally among the words of all its headings. Each gets at least one."""


def explained(
    ranked: Work, tokenized: Work, scorer: SvmScorer, vocabulary: Vocabulary, scheme: str
) -> Work:
    """`scheme` names the way in which the tokenizer made its words."""
    rows = [vocabulary.row_of[heading.ui] for heading in ranked.headings]
    reasons = [strongest_words(each) for each in contributions(scorer, tokenized, rows)]
    spans = _spans_of({word for words in reasons for word in words}, tokenized, scheme)
    share = max(MAX_WORD_SPANS // max(sum(map(len, reasons)), 1), 1)
    headings = []
    for heading, words in zip(ranked.headings, reasons, strict=True):
        kept = sorted((span for word in words for span in spans[word][:share]), key=_reading_order)
        evidence = replace(heading.evidence, words=words, word_spans=kept)
        headings.append(replace(heading, evidence=evidence))
    return replace(ranked, headings=headings)


def strongest_words(contributed: Mapping[str, float]) -> list[str]:
    """The words and pairs that raised a score most, strongest first and without fillers."""
    totals: dict[str, float] = defaultdict(float)
    for words, contribution in contributed.items():
        totals[_without_fillers(words)] += contribution
    raising = (words for words, total in totals.items() if words and total > 0)
    return sorted(raising, key=lambda words: -totals[words])[:STRONGEST_WORDS]


@text_cache
def _without_fillers(word_or_pair: str) -> str:
    """Nothing for "were" or "of 12", and "patient" for "patient with". "Vitamin a" stays whole."""
    first, _, second = word_or_pair.partition(" ")
    if _is_filler(first) and _is_filler(second):
        return ""
    if _is_stop_word(first):
        return second
    return first if len(second) > 1 and _is_stop_word(second) else word_or_pair


def _is_filler(word: str) -> bool:
    return _is_stop_word(word) or len(word.strip("'")) < 2 or not any(map(str.isalpha, word))


def _is_stop_word(word: str) -> bool:
    # Some schemes leave "results" a plural, and one that keeps "ALL" in capitals means a symbol.
    return word in STOP_WORDS or (word.islower() and form_of(word) in STOP_WORDS)


def _spans_of(wanted: Set[str], tokenized: Work, scheme: str) -> dict[str, list[Span]]:
    """Every occurrence of these words and pairs, in reading order."""
    spans: dict[str, list[Span]] = {each: [] for each in wanted}
    texts = (tokenized.title_words, tokenized.abstract_words)
    for field, words in zip(TEXT_FIELDS, map(str.split, texts), strict=True):
        offsets = offsets_of(words, tokenized.citation.text_of(field), scheme)
        for first, (start, _) in enumerate(offsets):
            for last in range(first, min(first + 2, len(words))):
                if (found := " ".join(words[first : last + 1])) in spans:
                    spans[found].append(Span(field, start, offsets[last][1]))
    return spans


def _reading_order(span: Span) -> tuple[int, int, int]:
    return TEXT_FIELDS.index(span.field), span.start, span.end
