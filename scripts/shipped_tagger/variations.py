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
_LONGEST_TERM = 6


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
    chance = random.Random(seed)
    frames = [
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
        listed = chance.choice(_LISTS).format(*chance.sample(sites, 3))
        head = chance.choice(_HEADS)
        kinds = [
            (30, chance.choice(terms), True),
            (25, chance.choice(short_terms), True),
            (8, chance.choice(_ROOTS.split()) + chance.choice(one_word), True),
            (6, f"{chance.choice(places)} {chance.choice(one_word)}", True),
            (4, chance.choice(list(lexicon.acronyms)), True),
            (10, f"{chance.choice(sites)} {head}", True),
            (8, f"{listed} {head}", True),
            (6, f"{head} of the {chance.choice(_ORGANS.split())}", True),
            (4, chance.choice(lookalikes), False),
            (6, chance.choice(diseases), False),
        ]
        _, name, is_mention = chance.choices(kinds, [weight for weight, _, _ in kinds])[0]
        if name.endswith("oma") and chance.random() < 0.25:
            name += "s"
        name = re.sub(r"\b[bt](?= cell)", lambda letter: letter[0].upper(), name)
        name = re.sub(r"\b(non|[BT]) ", r"\1-", name)
        if name.islower() and chance.random() < 0.15:
            name = name.title() if chance.random() < 0.5 else name.capitalize()
        yield _with_name(chance.choice(frames), name, is_mention)


def _is_plain(term: str) -> bool:
    words = stems(term)
    return len(words) <= _LONGEST_TERM and all(map(str.isalpha, words))


def _with_name(frame: Document, name: str, is_mention: bool) -> Document:
    text, (old,) = frame.citation.title, frame.annotations
    title = f"{text[: old.start]}{name}{text[old.end :]}"
    new = Annotation("title", old.start, old.start + len(name), name, old.type)
    return Document(Citation(id=frame.citation.id, title=title, abstract=""), [new] * is_mention)
