"""PubMed's search fields: from a tagged term to a condition, or to a refusal."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from meshstream.screening.conditions import Condition, HasConcept, HasHeading, HasPhrase, HasType
from meshstream.screening.phrases import Phrase, plain, words
from meshstream.screening.slips import refuse_doubtful_phrase, refuse_leftovers
from meshstream.screening.syntax import Term, TermError
from meshstream.screening.thesaurus import Thesaurus
from meshstream_shared.mesh.study_types import STUDY_TYPES
from meshstream_shared.mesh.subheadings import SUBHEADINGS, Subheading, find_subheading
from meshstream_shared.mesh.vocabulary import fold
from meshstream_shared.records import TEXT_FIELDS, TextField
from meshstream_shared.text.normalization import normalize

_LONG_FORMS = {
    "mh": ("mesh", "mesh terms", "mesh term"),
    "majr": ("mj", "mesh major topic"),
    "sh": ("subheading", "mesh subheading", "mesh subheadings"),
    "pt": ("ptyp", "publication type"),
    "nm": ("supplementary concept", "substance name"),
    "ti": ("title",),
    "ab": ("abstract",),
    "tiab": ("title/abstract",),
}
_TAGS = {form: tag for tag, forms in _LONG_FORMS.items() for form in (tag, *forms)}
_TEXT_TAGS: dict[str, tuple[TextField, ...]] = {
    "ti": ("title",),
    "ab": ("abstract",),
    "tiab": TEXT_FIELDS,
}
_INSTEAD = {
    r"tw|text words?|all|all fields|ot|other term": "Use [tiab], with OR and [mh] for a heading.",
    r"dp|pdat|edat|crdt|mhda|.*date.*": "Remove it. `--since` keeps what was added lately.",
    r"pa|pharmacological action": "Name the drugs and their class with [mh] or [nm].",
    r"sb|subset|filter": "Remove it, or use [pt] for a kind of study and [mh] for Humans.",
}
_OTHER_SYNTAX = re.compile(r"^exp |/$|\.(?:ti|ab|mp|tw|kf|sh|pt)\b|/exp\b|:ti\b|\badj\d*\b", re.I)
_LONGEST_QUOTATION = 80


def condition_of(term: Term, mesh: Thesaurus | None) -> Condition:
    text = _plain(term.text)
    refuse_leftovers(term, text)
    if not words(text):
        suggestion = "Remove it. Only AND, OR and NOT join terms, and one pair of quotes will do."
        raise TermError("This term has no letter or digit.", suggestion)
    if any(fold(inner).partition(":")[0] in _TAGS for inner in re.findall(r"\[([^\[\]]*)\]", text)):
        raise TermError("These quotes hold a tag.", "Close them before it.")
    if term.tag is None:
        raise _untagged(text, mesh)
    tag, explodes = _tag(term.tag)
    if tag in _TEXT_TAGS:
        refuse_doubtful_phrase(term, text)
        return HasPhrase(Phrase.of(text), _TEXT_TAGS[tag])
    if "*" in text:
        suggestion = "Give the whole name, which takes in narrower ones, or use [majr] or [tiab]."
        raise TermError(f"A * cannot stand in [{tag}].", suggestion)
    if tag == "sh":
        return HasHeading(None, _family(_subheading(text), explodes))
    mesh = _needed(mesh)
    if tag == "pt":
        return _publication_type(text, explodes, mesh)
    if tag == "nm":
        return _substance(text, mesh)
    return _heading(text, explodes, tag == "majr", mesh)


def condition_of_name(name: str, mesh: Thesaurus | None) -> Condition:
    """For `--heading`, which has no tag: a heading, a pair, a publication type or a concept."""
    mesh = _needed(mesh)
    # MEDLINE prints a heading with its stars, and Ovid ends it with a slash.
    text = _plain(name.replace("*", "").strip(" /"))
    ui, subheading = _heading_and_subheading(text, mesh)
    if words(text) in map(words, STUDY_TYPES) or (ui in mesh.publication_types and not subheading):
        return _publication_type(text, True, mesh)
    if not ui and mesh.concepts and (concept := mesh.concepts.find(text)):
        return HasConcept(*concept)
    return _heading(text, True, False, mesh)


def _plain(text: str) -> str:
    """Without any quotes that are still around it. A name may itself end in one: Cytochromes c'."""
    spaced = " ".join(plain(text).split())
    return spaced[1:-1] if re.fullmatch("""['"“].*['"”]""", spaced) else spaced


def _tag(given: str) -> tuple[str, bool]:
    """Its short form, and whether the term takes in those beneath it."""
    name, _, option = fold(normalize(given)).partition(":")
    name, option = name.strip().replace(" / ", "/"), option.replace(" ", "")
    if name not in _TAGS:
        tags = ", ".join(f"[{tag}]" for tag in _LONG_FORMS)
        advice = (each for pattern, each in _INSTEAD.items() if re.fullmatch(pattern, name))
        problem = f"The field {_quoted(given)} cannot be searched."
        raise TermError(problem, next(advice, f"Remove the term, or use one of {tags}."))
    tag = _TAGS[name]
    if option.startswith("~"):
        raise TermError("Proximity cannot be searched.", "Join the words with AND.")
    if option and (option != "noexp" or tag in _TEXT_TAGS):
        suggestion = f"Write [{tag}]." if tag in _TEXT_TAGS else f"Write [{tag}] or [{tag}:noexp]."
        raise TermError(f"[{tag}] has no option {_quoted(option)}.", suggestion)
    return tag, not option


def _untagged(text: str, mesh: Thesaurus | None) -> TermError:
    """PubMed would map it to headings and spellings, by tables that it does not publish."""
    if re.fullmatch(r"\d{1,3}", text):
        return TermError(f"{text} is a line of a search history.", "Put that line's terms here.")
    if _OTHER_SYNTAX.search(text):
        suggestion = "Write Asthma[mh] for exp Asthma/, and asthma[tiab] for asthma.ti,ab."
        return TermError("This looks like the syntax of Ovid or Embase.", suggestion)
    if text.lower().endswith(".txt"):
        return TermError("This looks like a file's name.", "After --query, put @ before it.")
    phrase = f'"{text[:_LONGEST_QUOTATION]}"[tiab]'
    ui, subheading = _heading_and_subheading(text, mesh) if mesh else (None, None)
    if mesh and ui and subheading:
        phrase = f'"{mesh.vocabulary[ui].name}/{subheading.name}"[mh]'
    elif mesh and ui:
        tag = "pt" if ui in mesh.publication_types else "mh"
        phrase = f'("{mesh.vocabulary[ui].name}"[{tag}] OR {phrase})'
    return TermError(f"{_quoted(text)} has no field tag.", f"Write {phrase}.")


def _heading(text: str, explodes: bool, major: bool, mesh: Thesaurus) -> HasHeading:
    ui, subheading = _heading_and_subheading(text, mesh)
    if not ui:
        raise _no_heading(text, mesh)
    if ui in mesh.publication_types:
        name = mesh.vocabulary[ui].name
        raise TermError(f"{name!r} is a publication type.", f'Write "{name}"[pt].')
    uis = frozenset(mesh.vocabulary.subtree(ui) if explodes else [ui])
    return HasHeading(uis, subheading and _family(subheading, explodes), major)


def _heading_and_subheading(text: str, mesh: Thesaurus) -> tuple[str | None, Subheading | None]:
    """A few names hold a slash. Without it, a pair may spell another heading's entry term."""
    name, slash, last = text.rpartition("/")
    if slash and not mesh.vocabulary.has_term(text) and (subheading := find_subheading(last)):
        is_one_of_several = "/" in name and find_subheading(name.rpartition("/")[2])
        return None if is_one_of_several else mesh.heading(name), subheading
    return mesh.heading(text), None


def _no_heading(text: str, mesh: Thesaurus) -> TermError:
    name, *subheadings = (each.strip() for each in text.split("/"))
    if subheadings and mesh.heading(name):
        pairs = [f"{name}/{_subheading(each).name}" for each in subheadings]
        suggestion = f"Search for {' OR '.join(pairs[:3])}, each with its tag."
        return TermError("A heading takes one subheading at a time.", suggestion)
    problem = f"{_quoted(name)} is not a heading in MeSH {mesh.vocabulary.edition}."
    if mesh.concepts and (concept := mesh.concepts.find(name)):
        return TermError(problem, f'It is a supplementary concept: write "{concept[1]}"[nm].')
    names = [each.name for each in mesh.suggest(name)]
    return TermError(problem, _did_you_mean(names) or "Search for it as text, with [tiab].")


def _subheading(text: str) -> Subheading:
    if subheading := find_subheading(text):
        return subheading
    close = _alike(text, (each.name for each in SUBHEADINGS))
    suggestion = _did_you_mean(close) or "`meshstream mesh HEADING` lists a heading's own."
    raise TermError(f"{_quoted(text)} is not a subheading.", suggestion)


def _family(subheading: Subheading, explodes: bool) -> frozenset[str]:
    return subheading.family() if explodes else frozenset([subheading.ui])


def _publication_type(text: str, explodes: bool, mesh: Thesaurus) -> HasType:
    vocabulary = mesh.vocabulary
    # A vocabulary of one's own may lack the types that a model predicts.
    names = {each: name for name, each in STUDY_TYPES.items()} | mesh.publication_types
    ui_of_words = {words(name): each for each, name in names.items()}
    ui = ui_of_words.get(words(text)) or mesh.heading(text)
    if ui is None or ui not in names:
        suggestion = _did_you_mean(_alike(text, names.values())) or "Use [mh] or [tiab]."
        raise TermError(f"{_quoted(text)} is not a publication type.", suggestion)
    uis = vocabulary.subtree(ui) & names.keys() if explodes and ui in vocabulary.row_of else {ui}
    return HasType(ui, names[ui], frozenset(uis), frozenset(fold(names[each]) for each in uis))


def _substance(text: str, mesh: Thesaurus) -> HasConcept | HasHeading:
    """PubMed's field has the chemicals among the headings too, and explodes nothing."""
    if mesh.concepts and not mesh.vocabulary.has_term(text) and (found := mesh.concepts.find(text)):
        return HasConcept(*found)
    if ui := mesh.heading(text):
        return HasHeading(frozenset([ui]))
    if not mesh.concepts:
        suggestion = "Give a --model that was trained with them, or use [tiab]."
        raise TermError("This MeSH has no supplementary concepts.", suggestion)
    names = [name for _, name in mesh.concepts.suggest(text)]
    problem = f"{_quoted(text)} is not a supplementary concept."
    raise TermError(problem, _did_you_mean(names) or "Search for it as text, with [tiab].")


def _needed(mesh: Thesaurus | None) -> Thesaurus:
    if mesh is None:
        raise TermError("Filtering by heading needs MeSH.", "Give --model or --vocabulary.")
    return mesh


def _alike(text: str, names: Iterable[str]) -> list[str]:
    by_words = {words(name): name for name in names}
    typed = words(text)[:_LONGEST_QUOTATION]
    close = [each for each in by_words if typed in each] or get_close_matches(typed, by_words)
    return [by_words[each] for each in sorted(close, key=len)[:3]]


def _did_you_mean(names: list[str]) -> str | None:
    return f"Did you mean {' or '.join(map(repr, names))}?" if names else None


def _quoted(text: str) -> str:
    return repr(text[:_LONGEST_QUOTATION])
