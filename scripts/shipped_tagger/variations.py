"""Made-up training sentences: real ones whose mention is replaced by a name from the lexicon.

The corpora name a few dozen neoplasms again and again. These sentences teach the CRF to trust the
lexicon for the rest, to keep a list of sites in one span, and to leave other diseases alone.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence

from meshstream.malignancy_tagger.lexicon import Lexicon
from meshstream.malignancy_tagger.terminology import ORGAN_OF, is_head, is_lookalike
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.formats.annotated_corpus import Annotation, Document
from meshstream_shared.records import TEXT_FIELDS, Citation

_SENTENCE = re.compile(r".+?(?:\.(?= [A-Z])|$)")
_LISTS = ("{} and {}", "{} or {}", "{}, {} and {}", "{}, {}, and {}", "{}, {}, or {}")
_HEADS = ("cancer", "cancers", "carcinoma", "carcinomas", "tumors", "neoplasms", "malignancies")
_MORE_SITES = ("breast", "thyroid", "head and neck", "pituitary", "adrenal", "gallbladder")
_ORGANS = (
    "bladder breast cervix colon esophagus kidney larynx liver lung ovary pancreas prostate rectum "
    "skin stomach testis thyroid tongue uterus vulva"
)
_ROOTS = "adeno angio chondro cysto fibro hemo lipo lympho macro micro myo myxo neuro osteo"
_MAX_TERM_WORDS = 6


def sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence as a document of its own, under the id of its source."""
    for document in documents:
        for field in TEXT_FIELDS:
            for match in _SENTENCE.finditer(document.citation.text_of(field)):
                start, end = match.span()
                annotations = [
                    each._replace(field="title", start=each.start - start, end=each.end - start)
                    for each in document.annotations_in(field)
                    if start <= each.start and each.end <= end
                ]
                citation = Citation(id=document.citation.id, title=match[0], abstract="")
                yield Document(citation, annotations)


def variations(
    examples: Sequence[Document], lexicon: Lexicon, count: int, seed: int = 0
) -> Iterator[Document]:
    rng = random.Random(seed)
    templates = [
        each
        for each in examples
        if len(each.annotations) == 1
        and " " in each.annotations[0].text
        and len(each.citation.title) < 170
        and "(" not in each.citation.title[each.annotations[0].end :][:2]
    ]
    terms = [term for term in lexicon.terms if _is_plain(term)]
    short_terms = [term for term in terms if term.count(" ") < 2]
    one_word = [term for term in terms if " " not in term and is_head(term) and len(term) > 5]
    places = [word for word in lexicon.word_classes["anatomy"] if word.endswith(("al", "ar", "ic"))]
    diseases = [word for word in lexicon.word_classes["disease"] if not is_head(word)]
    lookalikes = list(filter(is_lookalike, diseases))
    sites = [*sorted(ORGAN_OF.keys() - {"pancrea"}), *_MORE_SITES * 3]
    for _ in range(count):
        listed = rng.choice(_LISTS).format(*rng.sample(sites, 3))
        head = rng.choice(_HEADS)
        kinds = [
            (30, rng.choice(terms), True),
            (25, rng.choice(short_terms), True),
            (8, rng.choice(_ROOTS.split()) + rng.choice(one_word), True),
            (6, f"{rng.choice(places)} {rng.choice(one_word)}", True),
            (4, rng.choice(list(lexicon.acronyms)), True),
            (10, f"{rng.choice(sites)} {head}", True),
            (8, f"{listed} {head}", True),
            (6, f"{head} of the {rng.choice(_ORGANS.split())}", True),
            (4, rng.choice(lookalikes), False),
            (6, rng.choice(diseases), False),
        ]
        _, name, is_mention = rng.choices(kinds, [weight for weight, _, _ in kinds])[0]
        if name.endswith("oma") and rng.random() < 0.25:
            name += "s"
        name = re.sub(r"\b[bt](?= cell)", lambda letter: letter[0].upper(), name)
        name = re.sub(r"\b(non|[BT]) ", r"\1-", name)
        if name.islower() and rng.random() < 0.15:
            name = name.title() if rng.random() < 0.5 else name.capitalize()
        yield _with_name(rng.choice(templates), name, is_mention)


def _is_plain(term: str) -> bool:
    words = stems(term)
    return len(words) <= _MAX_TERM_WORDS and all(map(str.isalpha, words))


def _with_name(template: Document, name: str, is_mention: bool) -> Document:
    text, (old,) = template.citation.title, template.annotations
    title = f"{text[: old.start]}{name}{text[old.end :]}"
    new = Annotation("title", old.start, old.start + len(name), name, old.type)
    return Document(Citation(id=template.citation.id, title=title, abstract=""), [new] * is_mention)
