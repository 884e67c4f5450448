"""Loopback stand-ins for NLM's file server and NCBI's E-utilities, which no test may reach."""

import gzip
import hashlib
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

import pytest

from meshstream.ncbi import eutils
from meshstream_shared.mesh.supplements import SupplementaryRecord
from tests.support import corpus

QUALIFIERS = {"drug therapy": "Q000188", "prevention & control": "Q000517"}
CONCEPT = SupplementaryRecord("C900001", "inventamab", ("INV-1",), (corpus.TAMOXIFEN,))


def pubmed_xml(records):
    """Input records as NLM's XML. Deletions come last, as they do there."""
    articles = "".join(_article(each) for each in records if not each.get("deleted"))
    deleted = "".join(_pmid(each) for each in records if each.get("deleted"))
    deletions = deleted and f"<DeleteCitation>{deleted}</DeleteCitation>"
    return f"<PubmedArticleSet>\n{articles}{deletions}</PubmedArticleSet>".encode()


def write_pubmed(folder, serial, records):
    """Make one of NLM's files, such as `26n0001`, and return its path."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"pubmed{serial}.xml.gz"
    path.write_bytes(gzip.compress(pubmed_xml(records)))
    return path


def write_two_years(folder, kept, dropped):
    """`baseline` and `updates` as a download leaves them, when only last year's has `dropped`."""
    write_pubmed(folder / "baseline", "26n0001", kept)
    write_pubmed(folder / "updates", "26n0002", dropped)
    write_pubmed(folder / "baseline", "27n0001", kept[:-1])
    write_pubmed(folder / "updates", "27n0002", kept[-1:])
    return [folder / "baseline", folder / "updates"]


def _pmid(record):
    return f'<PMID Version="{record.get("version", 1)}">{record["pmid"]}</PMID>'


def _article(record):
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="{ui}"/></MeshHeading>' for ui in record.get("mesh", ())
    )
    year, month, day = record.get("added", "2020-1-1").split("-")
    issue = "<Journal><JournalIssue><PubDate><Year>{}</Year></PubDate></JournalIssue></Journal>"
    journal = issue.format(record["published"]) if "published" in record else ""
    return (
        f"<PubmedArticle><MedlineCitation>{_pmid(record)}"
        f"<Article>{journal}<ArticleTitle>{escape(record['title'])}</ArticleTitle>"
        f"<Abstract><AbstractText>{escape(record.get('abstract', ''))}</AbstractText></Abstract>"
        f"</Article><MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation>"
        f'<PubmedData><History><PubMedPubDate PubStatus="entrez"><Year>{year}</Year>'
        f"<Month>{month}</Month><Day>{day}</Day></PubMedPubDate></History></PubmedData>"
        "</PubmedArticle>\n"
    )


def mesh_xml():
    def each_as(tag, texts):
        return "".join(tag.format(escape(text)) for text in texts)

    of_diseases = "".join(
        f"<AllowableQualifier><QualifierReferredTo><QualifierUI>{ui}</QualifierUI><QualifierName>"
        f"<String>{escape(name)}</String></QualifierName></QualifierReferredTo>"
        "</AllowableQualifier>"
        for name, ui in QUALIFIERS.items()
    )

    def allowable(descriptor):
        is_disease = any(number.startswith("C") for number in descriptor.tree_numbers)
        return f"<AllowableQualifiersList>{of_diseases}</AllowableQualifiersList>" * is_disease

    records = "".join(
        f"<DescriptorRecord><DescriptorUI>{each.ui}</DescriptorUI>"
        f"<DescriptorName><String>{each.name}</String></DescriptorName>"
        f"{allowable(each)}<TreeNumberList>"
        f"{each_as('<TreeNumber>{}</TreeNumber>', each.tree_numbers)}</TreeNumberList>"
        f"<ConceptList><Concept><TermList>"
        f"{each_as('<Term><String>{}</String></Term>', each.entry_terms)}"
        "</TermList></Concept></ConceptList></DescriptorRecord>"
        for each in corpus.VOCABULARY
    )
    return f"<DescriptorRecordSet>{records}</DescriptorRecordSet>".encode()


def concepts_xml():
    """CONCEPT. Its heading is starred and repeated, and another is only its action."""
    referred = "<DescriptorReferredTo><DescriptorUI>{}</DescriptorUI></DescriptorReferredTo>"
    mapped = "".join(
        f"<HeadingMappedTo>{referred.format(star + corpus.TAMOXIFEN)}</HeadingMappedTo>"
        for star in ("*", "")
    )
    terms = "".join(f"<Term><String>{x}</String></Term>" for x in (CONCEPT.name, *CONCEPT.synonyms))
    return (
        '<SupplementalRecordSet LanguageCode = "eng"><SupplementalRecord SCRClass = "1">'
        f"<SupplementalRecordUI>{CONCEPT.ui}</SupplementalRecordUI>"
        f"<SupplementalRecordName><String>{CONCEPT.name}</String></SupplementalRecordName>"
        f"<HeadingMappedToList>{mapped}</HeadingMappedToList><PharmacologicalActionList>"
        f"<PharmacologicalAction>{referred.format('D000970')}</PharmacologicalAction>"
        f"</PharmacologicalActionList><ConceptList><Concept><TermList>{terms}</TermList></Concept>"
        "</ConceptList></SupplementalRecord></SupplementalRecordSet>"
    ).encode()


class Request(NamedTuple):
    method: str
    path: str
    range: str | None
    fields: dict
    time: float


class Reply(NamedTuple):
    """`sent` breaks the connection after that many bytes."""

    body: bytes = b""
    status: int = 200
    type: str = "application/octet-stream"
    sent: int | None = None
    delay: float = 0


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        asked = Request(self.command, self.path, self.headers["Range"], parse_qs(form), time.time())
        self.server.stand_in.requests.append(asked)
        reply = self.server.stand_in.reply(asked)
        time.sleep(reply.delay)
        with suppress(ConnectionError):
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.type)
            self.send_header("Content-Length", str(len(reply.body)))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body[: reply.sent])

    do_GET = do_HEAD = do_POST = _answer  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def _serving(stand_in):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.stand_in, stand_in.requests = stand_in, []
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        server.shutdown()


class NlmMirror:
    """`files` are by path. `faults` holds replies that a path's next GETs get instead."""

    def __init__(self):
        self.files = {"/mesh/MESH_FILES/xmlmesh/desc2026.gz": gzip.compress(mesh_xml())}
        self.faults = {}
        self.takes_ranges = True

    @property
    def env(self):
        return {
            "MESHSTREAM_PUBMED_URL": f"{self.url}/pubmed",
            "MESHSTREAM_MESH_URL": f"{self.url}/mesh",
        }

    def publish(self, folder, serial, content):
        """`content` is records or XML. Returns the file's path on the server."""
        name = f"pubmed{serial}.xml.gz"
        packed = gzip.compress(content if isinstance(content, bytes) else pubmed_xml(content))
        path = f"/pubmed/{folder}/{name}"
        checksum = f"MD5({name})= {hashlib.md5(packed).hexdigest()}\n".encode()
        self.files = self.files | {path: packed, f"{path}.md5": checksum}
        return path

    def downloads(self):
        return [each for each in self.requests if each.method == "GET" and each.path[-3:] == ".gz"]

    def reply(self, request):
        if request.method == "GET" and self.faults.get(request.path):
            return self.faults[request.path].pop(0)
        if request.path.endswith("/"):
            names = [p.removeprefix(request.path) for p in self.files if p.startswith(request.path)]
            page = "".join(f'<a href="{name}">{name}</a>\n' for name in reversed(names))
            return Reply(page.encode(), type="text/html")
        if (content := self.files.get(request.path)) is None:
            return Reply(status=404)
        if request.range and self.takes_ranges:
            rest = content[int(request.range.removeprefix("bytes=").rstrip("-")) :]
            return Reply(rest, 206 if rest else 416)
        return Reply(content)


class Ncbi:
    """`links` are (PMID, score) lists by PMID. `scripted` replies, by utility, come first."""

    def __init__(self):
        self.links, self.records = {}, {}
        self.scripted = {"elink": deque(), "efetch": deque()}

    def asked(self, utility):
        return [each.fields for each in self.requests if each.path == f"/{utility}.fcgi"]

    def reply(self, request):
        utility, ids = request.path.strip("/").removesuffix(".fcgi"), request.fields["id"]
        if self.scripted[utility]:
            return self.scripted[utility].popleft()
        if utility == "efetch":
            pmids = ids[0].split(",")
            return Reply(pubmed_xml([self.records[p] for p in pmids if p in self.records]))
        scored = request.fields["cmd"] == ["neighbor_score"]
        sets = "".join(self._link_set(pmid, scored) for pmid in reversed(ids))
        return Reply(f'<?xml version="1.0"?><eLinkResult>{sets}</eLinkResult>'.encode())

    def _link_set(self, pmid, scored):
        links = "".join(
            f"<Link><Id>{other}</Id>{f'<Score>{score}</Score>' if scored else ''}</Link>"
            for other, score in self.links.get(pmid, ())
        )
        named = "<DbTo>pubmed</DbTo><LinkName>pubmed_pubmed</LinkName>"
        listed = links and f"<LinkSetDb>{named}{links}</LinkSetDb>"
        return f"<LinkSet><DbFrom>pubmed</DbFrom><IdList><Id>{pmid}</Id></IdList>{listed}</LinkSet>"


@pytest.fixture(scope="session", autouse=True)
def outside_out_of_reach(isolated_settings):
    """A test that forgets its stand-in meets a closed loopback port, and never the real service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NCBI", "PUBMED", "MESH"):
            patch.setenv(f"MESHSTREAM_{name}_URL", "http://127.0.0.1:9")
        yield


@pytest.fixture
def nlm(monkeypatch, tmp_path):
    """A mirror with MeSH 2026 on it, which settings point to, and an empty home folder."""
    with _serving(NlmMirror()) as mirror:
        for name, value in (mirror.env | {"MESHSTREAM_HOME": str(tmp_path / "home")}).items():
            monkeypatch.setenv(name, value)
        yield mirror


@pytest.fixture
def ncbi(monkeypatch, tmp_path):
    """The stand-in, which settings point to. In this process it is asked with no pauses."""
    monkeypatch.setattr(eutils, "PAUSES_SECONDS", (0, 0, 0, 0))
    monkeypatch.setattr(eutils, "GAP_SECONDS", 0)
    monkeypatch.setattr(eutils, "KEYED_GAP_SECONDS", 0)
    with _serving(Ncbi()) as stand_in:
        monkeypatch.setenv("MESHSTREAM_NCBI_URL", stand_in.url)
        monkeypatch.setenv("MESHSTREAM_HOME", str(tmp_path / "home"))
        yield stand_in
