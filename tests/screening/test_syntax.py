"""What people paste: either it means what it does in PubMed, or the refusal says where and why."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream import QueryError, RecordFilter
from meshstream.screening.query import MAX_TERMS, Query
from meshstream.screening.syntax import MAX_DEPTH, MAX_QUERY_CHARACTERS
from meshstream.screening.thesaurus import Thesaurus
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from tests.support.screening import MESH


def meaning(query):
    def steps(node):
        if not isinstance(node, Query):
            return node.condition
        inner = [(operator, steps(operand)) for operator, operand in node.steps]
        return inner[0][1] if len(inner) == 1 else inner

    return steps(Query.parse(query, MESH))


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ('"Asthma"[Mesh]', "asthma[mh]"),
        ("asthma [MeSH Terms]", "asthma[mh]"),
        ("“Breast Cancer”[MH]", "D001943[mh]"),
        ("„Breast\u00a0Neoplasms“［mh］", "D001943[mh]"),
        ("\ufeff'breast neoplasms'[mh]\r\n", "D001943[mh]"),
        ("asth\u00adma[mh]\u200b AND\u200b gout[mh]", "asthma[mh] AND gout[mh]"),
        ('"diabetes mellitus type–2"[MeSH Terms]', "niddm[mh]"),
        ('"Neoplasms"[Mesh:NoExp]', "neoplasms[mh: noexp]"),
        ("asthma[MeSH Major Topic]", "asthma[majr]"),
        ('"Asthma/prevention and control"[Mesh]', "asthma/pc[mh]"),
        ('"Asthma" / prevention & control[mh]', "asthma/pc[mh]"),
        ('"drug therapy"[MeSH Subheading]', "dt[sh]"),
        ("radiography[Subheading]", "diagnostic imaging[sh]"),
        ('"Review"[Publication Type]', "review[pt]"),
        ("aspirin[Supplementary Concept]", "aspirin[mh:noexp]"),
        ("heart attack[Title/Abstract]", '"Heart-Attack"[tiab]'),
        ("wheez*[Title]", "wheez*[ti]"),
        ("wounds and injuries[mh]", "D014947[mh]"),
        ('"Benzo(a)pyrene"[mh]', "D001564[mh]"),
        ("asthma[mh] gout[mh]", "asthma[mh] AND gout[mh]"),
        ("asthma[mh] & gout[mh] | (mice[mh])", "asthma[mh] AND gout[mh] OR mice[mh]"),
        ('asthma[mh] & "gout"[mh]', "asthma[mh] AND gout[mh]"),
        ("((asthma[mh]))OR(gout[mh])", "asthma[mh] OR gout[mh]"),
        ("ORAL[ti] NOTCH[ti]", "oral[ti] AND notch[ti]"),
        ("child∗[tiab] OR wheez⁎[tiab]", "child*[tiab] OR wheez*[tiab]"),
        ("gout【tiab】\u3000ＯＲ\u3000asthma［tiab］", "gout[tiab] OR asthma[tiab]"),
        ("gout[mh] OR\nheart\nattack[tiab]", 'gout[mh] OR "heart attack"[tiab]'),
        ("Breast\nNeoplasms[mh] diabetes mellitus[mh]", "D001943[mh] AND D003920[mh]"),
        (
            'gout[mh] "heart attack"[ti] & heart rate[ti]',
            'gout[mh] AND heart attack[ti] AND "heart rate"[ti]',
        ),
        ("5 fluorouracil[tiab]", '"5-fluorouracil"[tiab]'),
        ('"HEAD AND NECK"[ti]', '"head and neck"[ti]'),
    ],
)
def test_spellings_of_one_query(pasted, plain):
    assert meaning(pasted) == meaning(plain)


def test_a_name_may_end_in_an_apostrophe():
    names = [Descriptor("D1", "Cytochromes c"), Descriptor("D2", "Cytochromes c'")]
    (clause,) = Query.parse("Cytochromes c'[mh]", Thesaurus(Vocabulary(names))).clauses()
    assert clause.condition.headings == {"D2"}


def test_a_pair_is_not_taken_for_the_entry_term_that_it_spells():
    assert meaning("diabetes mellitus/complications[mh]") == meaning("D003920/co[mh]")


@pytest.mark.parametrize(
    ("query", "place", "advice"),
    [
        ("gout[mh] OR diabetes[mh]", "diabetes[mh]", "Did you mean 'Diabetes Mellitus' or"),
        ("astma[mh]", "astma[mh]", "Did you mean 'Asthma'?"),
        ("qqqq[mh]", "qqqq[mh]", "[tiab]"),
        ("asthma/drug terapy[mh]", "asthma/drug terapy[mh]", "'drug therapy'"),
        ("asthma/dt/pc[mh]", "asthma/dt/pc[mh]", "OR asthma/prevention & control"),
        ("asthma*[mh]", "asthma*[mh]", "whole name"),
        ("review[mh]", "review[mh]", '"Review"[pt]'),
        ("randomised trial[pt]", "randomised trial[pt]", "'Randomized Controlled Trial'"),
        ("pembrolizumab[nm]", "pembrolizumab[nm]", "--model"),
        ("gout[mh] AND asthma", "asthma", '("Asthma"[mh] OR "asthma"[tiab])'),
        ('"heart attack" aspirin[ti]', '"heart attack"', '"heart attack"[tiab]'),
        ("gout[mh] and asthma[mh]", "and", "AND, in capitals"),
        ("gout or podagra[tiab]", "gout or podagra[tiab]", "Tag each term"),
        ("(gout OR podagra)[tiab]", "[tiab]", "after each term"),
        ("gout[tw]", "gout[tw]", "[tiab]"),
        ("gout[mh] AND 2020:2024[dp]", "2020:2024[dp]", "--since"),
        ("smith j[au]", "smith j[au]", "[majr]"),
        ('"hip pain"[tiab:~2]', '"hip pain"[tiab:~2]', "AND"),
        ("gout[ti:noexp]", "gout[ti:noexp]", "Write [ti]."),
        ("flu*[tiab]", "flu*[tiab]", "Lengthen"),
        ("wom?n[tiab]", "wom?n[tiab]", "Use *"),
        ("#1 AND #2", "#1", "terms"),
        ("#1 gout[tiab] OR asthma[tiab]", "#1 gout[tiab]", "no numbers"),
        ("1. gout[tiab]\n2. asthma[tiab]", "1. gout[tiab]", "no numbers"),
        ("1\tgout[tiab]\n2\tasthma[tiab]", "2\tasthma[tiab]", "AND, OR or NOT"),
        ("Search: gout[tiab] OR asthma[tiab]", "Search: gout[tiab]", "Remove"),
        ("gout[mh] Filters: Humans", "Filters: Humans", "Remove"),
        ("My strategy\r\n\r\ngout[tiab]", "My strategy\r\n\r\ngout[tiab]", "title"),
        ("gout[mh] AND\nDrugs\naspirin[tiab]", "Drugs\naspirin[tiab]", "title"),
        ("gout[tiab], asthma[tiab]", ", asthma[tiab]", "AND, OR or NOT"),
        ("gout[tiab] -asthma[tiab]", "-asthma[tiab]", "AND, OR or NOT"),
        ("gout[tiab] 0R asthma[tiab]", "0R asthma[tiab]", "AND, OR or NOT"),
        ("gout[tiab] ORasthma[tiab]", "ORasthma[tiab]", "a space"),
        ('gout[tiab]; "asthma"[tiab]', ";", "AND, OR and NOT"),
        ("gout[tiab].", ".", "Remove"),
        ("heart NEXT attack[tiab]", "heart NEXT attack[tiab]", "Tag each term"),
        ("heart W/3 attack[tiab]", "heart W/3 attack[tiab]", "Tag each term"),
        ('"gout OR podagra"[tiab]', '"gout OR podagra"[tiab]', "each term"),
        ("&quot;gout&quot;[tiab]", "&quot;gout&quot;[tiab]", "character"),
        ("child *[tiab]", "child *[tiab]", "between"),
        ("child\\*[tiab]", "child\\*[tiab]", "between"),
        ('"breast cancer"*[tiab]', "*", "inside"),
        ('"gout[mh] OR asthma[mh]"', '"gout[mh] OR asthma[mh]"', "Close them"),
        ("asthma/dt", "asthma/dt", '"Asthma/drug therapy"[mh]'),
        ("25(OH)D[tiab]", "25(", "quotes"),
        ("search.txt", "search.txt", "@"),
        ("exp Asthma/", "exp Asthma/", "Asthma[mh]"),
        ("gout.ti,ab.", "gout.ti,ab.", "[tiab]"),
        ('"gout[mh] OR asthma"[mh]', '"gout[mh] OR asthma"[mh]', "Close them"),
        ('gout[mh] OR "asthma[mh]', '"', "missing"),
        ("gout[mh", "[", "]"),
        ("gout]", "]", "["),
        ("[mh] gout", "[mh]", "after each term"),
        ("(gout[mh] OR (asthma[mh])", "(", ")"),
        ("gout[mh])", ")", "("),
        ("gout[mh] AND ()", ")", "Add or remove"),
        ("gout[mh] OR", "OR", "Add or remove"),
        ("NOT gout[mh]", "NOT", "A NOT B"),
        ("gout[mh] AND NOT mice[mh]", "NOT", "A NOT B"),
        ('""[tiab]', '""[tiab]', "Remove"),
        (" ", " ", "asthma[mh]"),
    ],
)
def test_a_refusal_has_its_place_and_a_suggestion(query, place, advice):
    with pytest.raises(QueryError) as refusal:
        Query.parse(query, MESH)
    assert query[refusal.value.start : refusal.value.end] == place
    assert advice in refusal.value.suggestion


def test_the_message_underlines_the_place_and_prints_no_control_character():
    with pytest.raises(QueryError) as refusal:
        Query.parse("gout[mh]\nOR a\x1bstma[mh]", MESH)
    first, *rest = str(refusal.value).splitlines()
    assert first.startswith("At character 13 of the query: 'a\\x1bstma' is not a heading")
    assert rest == ["  gout[mh] OR a stma[mh]", "              ^^^^^^^^^^"]


@pytest.mark.parametrize(
    "query",
    [
        "a" * MAX_QUERY_CHARACTERS + "[ti]",
        "(" * 20_000 + "gout[ti]" + ")" * 20_000,
        " OR ".join(["gout[ti]"] * (MAX_TERMS + 1)),
    ],
    ids=["long", "deep", "many"],
)
def test_a_query_past_a_limit_is_refused(query):
    with pytest.raises(QueryError, match=r"may (have|be) \d"):
        Query.parse(query, MESH)


def test_a_query_at_the_limits_is_read():
    query = "(" * MAX_DEPTH + " OR ".join(["gout[ti]"] * MAX_TERMS) + ")" * MAX_DEPTH
    assert len(list(Query.parse(query, MESH).clauses())) == MAX_TERMS


PIECES = [
    *'()"[]*/&|:“\u200b ',
    " AND ",
    " OR ",
    " NOT ",
    "gout",
    "[mh]",
    "[ti]",
    "[pt]",
    "dt",
    "ß",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_read_or_refused_at_a_place_within_it(query):
    try:
        RecordFilter(MESH, query)
    except QueryError as error:
        refusal = error
    else:
        return
    assert 0 <= refusal.start <= refusal.end <= len(query)
    assert refusal.suggestion in str(refusal)


def test_only_text_can_be_searched_without_mesh():
    assert RecordFilter(query="gout[ti]").is_set
    with pytest.raises(QueryError, match="needs MeSH"):
        RecordFilter(query="gout[mh]")
