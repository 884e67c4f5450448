import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream_shared.records import Citation, Deletion
from tests.support.formats import read, read_with_faults

PROLOG = '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'


def article(pmid, inside="<ArticleTitle>A title.</ArticleTitle>", version=1, beside=""):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article>{inside}</Article>{beside}</MedlineCitation></PubmedArticle>\n"
    )


def document(*records, prolog=PROLOG):
    return f"{prolog}<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n"


def test_a_file_cut_anywhere_gives_only_its_whole_records():
    deletions = "<DeleteCitation><PMID>31</PMID></DeleteCitation>"
    whole = document(article(1), article(22), deletions)
    for cut in range(whole.index("<PubmedArticle>"), len(whole) - 1):
        records, faults = read_with_faults(whole[:cut])
        ended = whole[:cut].count("</PubmedArticle>") + whole[:cut].count("</DeleteCitation>")
        assert ([each.id for each in records], len(faults)) == (["1", "22", "31"][:ended], 1)


def test_a_record_with_damage_inside_it_is_not_given():
    records, _ = read_with_faults(document(article(1), article(2, "<ArticleTitle>A & B")))
    assert [each.id for each in records] == ["1"]


def test_every_field_is_the_articles_own():
    record = """
    <PubmedArticle><MedlineCitation IndexingMethod="Curated"><PMID Version="2">11</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
          </JournalIssue><Title>Gout Notes</Title></Journal>
        <ArticleTitle><i>ABCG2</i> and Ca<sup>2+</sup> &amp;#945;-cells.</ArticleTitle>
        <Abstract>
          <AbstractText Label="UNLABELLED">Toes hurt.</AbstractText>
          <AbstractText Label="AIM"/>
          <AbstractText Label="RESULTS">p &lt; 0.05 for <m:math
            xmlns:m="http://www.w3.org/1998/Math/MathML"> <m:mi>R</m:mi> <m:mn>2</m:mn>
            <m:annotation>R^2</m:annotation></m:math>.</AbstractText>
          <CopyrightInformation>Reserved.</CopyrightInformation>
        </Abstract>
      </Article>
      <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections>
      </CommentsCorrectionsList>
      <MeshHeadingList><MeshHeading><DescriptorName UI="D006073">Gout</DescriptorName>
        <QualifierName UI="Q000628">therapy</QualifierName></MeshHeading></MeshHeadingList>
    </MedlineCitation><PubmedData>
      <History>
        <PubMedPubDate PubStatus="pubmed"><Year>1998</Year><Month>12</Month><Day>1</Day>
        </PubMedPubDate>
        <PubMedPubDate PubStatus="entrez"><Year>2003</Year><Month>2</Month><Day>7</Day>
        </PubMedPubDate>
      </History>
      <ArticleIdList><ArticleId IdType="doi">10.1/own</ArticleId></ArticleIdList>
      <ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1/cited</ArticleId>
      </ArticleIdList></Reference></ReferenceList>
    </PubmedData></PubmedArticle>"""
    assert read(document(record)) == [
        Citation(
            id="11",
            pmid="11",
            doi="10.1/own",
            version=2,
            title="ABCG2 and Ca2+ α-cells.",
            abstract="Toes hurt. RESULTS: p < 0.05 for R2.",
            journal="Gout Notes",
            year=1998,
            added="2003-02-07",
            indexing_method="Curated",
            mesh=["D006073"],
            qualifiers={"D006073": ["therapy"]},
        )
    ]


def test_books_and_deletions():
    book = "<PubmedBookArticle><BookDocument><PMID>{}</PMID><Book><BookTitle>Joints</BookTitle>"
    book += "</Book>{}</BookDocument></PubmedBookArticle>"
    chapter, whole, *deleted = read(
        document(
            book.format(1, "<ArticleTitle>Toes</ArticleTitle>"),
            book.format(2, ""),
            "<DeleteCitation><PMID>3</PMID><PMID>4</PMID></DeleteCitation>",
        )
    )
    assert (chapter.title, chapter.journal, whole.title) == ("Toes", "Joints", "Joints")
    assert deleted == [Deletion(id=pmid, pmid=pmid, deleted=True) for pmid in "34"]


@pytest.mark.parametrize(("language", "abstract"), [("eng", "Other."), ("spa", "")])
def test_another_abstract_fills_in_only_in_english(language, abstract):
    other = f'<OtherAbstract Language="{language}"><AbstractText>Other.</AbstractText>'
    assert read(document(article(1, beside=f"{other}</OtherAbstract>")))[0].abstract == abstract


def test_a_lower_version_is_never_the_last_record():
    records = read(document(article(1, version=1), article(1, version=3), article(1, version=2)))
    assert [each.version for each in records] == [1, 3]


def test_a_bad_record_is_named_and_its_neighbors_are_kept():
    records, faults = read_with_faults(document(article(1), article("x"), article(3)), "a.xml")
    assert [each.id for each in records] == ["1", "3"]
    assert faults == ["a.xml, line 5: `pmid`: 'x' is not a whole number"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_truncated_download_keeps_the_records_before_the_damage(pack):
    data = pack(document(*map(article, range(1, 2001))).encode())
    records, (fault,) = read_with_faults(data[: len(data) * 3 // 4])
    assert [each.id for each in records] == [str(n) for n in range(1, len(records) + 1)]
    assert len(records) > 1400
    assert "cut short" in fault


def test_an_entity_bomb_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    prolog = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{entities}]>'
    bomb = document(article(1, "<ArticleTitle>&e9;</ArticleTitle>"), prolog=prolog)
    records, (fault,) = read_with_faults(bomb)
    assert records == []
    assert "defines XML entities" in fault


def test_the_dtd_is_not_opened(tmp_path):
    dtd = tmp_path / "private.dtd"
    dtd.write_text('<!ENTITY secret "hunter2">')
    prolog = f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtd.as_uri()}">'
    (record,) = read(document(article(1, "<ArticleTitle>&secret;</ArticleTitle>"), prolog=prolog))
    assert record.title == "&secret;"


def test_an_error_reply_is_quoted():
    _, (fault,) = read_with_faults("<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>")
    assert "Empty id list" in fault


@given(st.lists(st.text(st.characters(categories=["L", "N", "S"]), min_size=1), min_size=1))
def test_markup_never_loses_text(words):
    marked = " ".join(f"<i>{escape(w)}</i>" if n % 2 else escape(w) for n, w in enumerate(words))
    (record,) = read(document(article(1, f"<ArticleTitle>{marked}</ArticleTitle>")))
    assert record.title == " ".join(words)
