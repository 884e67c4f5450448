"""The page in headless Chromium, against a real gateway."""

import json

import msgspec
from playwright.sync_api import expect

from meshstream.steps import STEPS
from tests.support import corpus
from tests.support.formats import unreadable_record, whole_record
from tests.support.gateway_fixtures import TOKEN, running_gateway

TITLE = "Tamoxifen for breast cancer"
MARKUP = "<script>window.ran = 1</script> <img src=x onerror='window.ran = 1'>"
ABSTRACT = f"🧬𝛼 {MARKUP} We studied women with breast cancer after mastectomy."


def suggest(page, title=TITLE, abstract=ABSTRACT):
    page.get_by_label("Title").fill(title)
    page.get_by_label("Abstract").fill(abstract)
    page.get_by_role("button", name="Suggest headings").click()


def choose_file(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("#file").set_input_files(file)


def downloaded(page, format):
    page.get_by_label("Format to download").select_option(format)
    with page.expect_download() as download:
        page.locator("#download").click()
    return download.value.path().read_text(encoding="utf-8-sig")


def answer_with(page, record):
    body = msgspec.json.encode(record)
    page.route("**/v1/annotate?*", lambda route: route.fulfill(body=body))


def uis(record):
    others = [*record.get("study_types", ()), *record.get("supplementary_concepts", ())]
    return {each["ui"] for each in [*record["headings"], *others]}


def test_an_abstract_with_markup_stays_text_and_its_evidence_is_marked(visit, gateway):
    page = visit(gateway, "try")
    suggest(page)
    expect(page.locator("#check-tags")).to_contain_text("Humans")
    expect(page.locator("#headings")).not_to_contain_text("Humans")
    expect(page.locator("#related a").first).to_be_visible()
    expect(page.locator("#text mark.mention")).to_have_text(["breast cancer"] * 2)

    heading = page.get_by_role("button", name="Breast Neoplasms")
    heading.press("Enter")
    expect(heading).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#evidence")).to_contain_text("2 times")
    for field in ("h2", "p"):
        assert "".join(page.locator(f"#text {field} .match").all_inner_texts()) == "breast cancer"
    assert page.locator("#text p").text_content() == ABSTRACT

    page.get_by_role("button", name="Female").click()
    expect(page.locator("#text p mark.word").filter(has_text="women")).to_be_visible()


def test_the_whole_record_is_shown_as_an_indexer_writes_it(visit, gateway):
    page = visit(gateway, "try")
    answer_with(page, whole_record())
    suggest(page)
    page.get_by_label("Lowest confidence").press("Home")
    for place, rows in {
        "#majors": [
            "*Breast Neoplasms/drug therapy/pathology97%"
            "major 91% · drug therapy 83% · pathology 55%"
        ],
        "#headings": ["Antibodies/therapeutic use98%therapeutic use 60%", "Prognosis50%"],
        "#check-tags": ["Humans99%"],
        "#study-types": ["Randomized Controlled Trial95%"],
        "#concepts": ["pembrolizumab90%"],
    }.items():
        expect(page.locator(f"{place} li:visible")).to_have_text(rows)
    page.get_by_role("button", name="pembrolizumab").click()
    page.get_by_label("Lowest confidence").press("End")
    expect(page.locator("#headings")).not_to_contain_text("Prognosis")
    expect(page.locator("#text mark.match")).to_have_text("Pembrolizumab")

    page.get_by_role("button", name="Edit or start again").click()
    answer_with(page, unreadable_record())
    suggest(page)
    expect(page.locator("#unreadable")).to_contain_text("does not read as English")
    expect(page.locator("#indexing")).to_be_hidden()


def test_the_threshold_moves_the_list_and_the_download_alike(visit, gateway):
    vague = {
        "title": "A trial in women or mice",
        "abstract": "Asthma or malaria, with aspirin, cisplatin or tamoxifen.",
    }
    page = visit(gateway, "try")
    suggest(page, **vague)
    expect(page.locator("#result")).to_be_visible()

    def shown():
        return {each.get_attribute("data-ui") for each in page.locator(".term").all()}

    default = gateway.post("/v1/annotate?private=true", json=vague).json()
    assert shown() == uis(default)
    lists = []
    for key in ("End", "Home"):
        page.get_by_label("Lowest confidence").press(key)
        (record,) = json.loads(downloaded(page, "json"))
        assert shown() == uis(record)
        lists.append(shown())
    assert lists[0] < lists[1]


def test_a_dropped_file_is_read_and_its_bad_record_is_named(visit, gateway):
    page = visit(gateway, "live")
    text = f'{{"title": "{TITLE}"}}\n{{broken\n{{"title": "Aspirin for asthma"}}\n'
    dropped = page.evaluate_handle(
        """text => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([text], "a.jsonl"));
            return dragged;
        }""",
        text,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#remarks")).to_contain_text("a.jsonl, line 2")
    page.get_by_label("Citation to show").select_option(index=1)
    expect(page.locator("#indexing")).to_contain_text("Asthma")
    table = downloaded(page, "csv")
    assert TITLE in table
    assert "Aspirin for asthma" in table


def test_mistakes_are_explained_and_lose_no_typing(visit, gateway):
    page = visit(gateway, "try")
    failure = page.locator("#failure")
    suggest(page, " ", "")
    expect(failure).to_contain_text("a title or an abstract first")
    choose_file(page, "empty.ris", "")
    expect(failure).to_contain_text("empty.ris")
    choose_file(page, "large.txt", "word " * 50_000)
    expect(failure).to_contain_text("200,000 bytes")
    suggest(page, TITLE, "x" * 100_001)
    expect(failure).to_contain_text("the limit is 100,000")
    expect(page.get_by_label("Title")).to_have_value(TITLE)


def test_live_shows_the_stream_and_both_views_fit_a_phone(visit, gateway):
    records = [*corpus.records(5, first_pmid=8_001), {"title": MARKUP + "x" * 300}]
    gateway.post("/v1/annotate", json=[record | {"batch": MARKUP} for record in records])
    page = visit(gateway, "live")
    page.set_viewport_size({"width": 340, "height": 700})
    overflow = "document.documentElement.scrollWidth - innerWidth"
    expect(page.locator(".stage h3")).to_have_text([step.title for step in STEPS])
    expect(page.locator(".stage .muted")).to_have_text([step.purpose for step in STEPS])
    expect(page.locator(".stage.bottleneck")).to_have_count(1)
    expect(page.locator("#latest")).to_contain_text(MARKUP)
    expect(page.get_by_role("img", name="Micro-F by week")).to_be_visible()
    expect(page.get_by_role("img", name="Throughput over time")).to_be_visible()
    assert page.evaluate(overflow) <= 0

    page.get_by_role("link", name="Try it").click()
    assert page.evaluate(overflow) <= 0
    page.get_by_role("button", name="Use an example").click()
    page.get_by_role("button", name="Tamoxifen").click()
    assert page.evaluate(overflow) <= 0


def test_a_locked_an_empty_and_a_lost_gateway_each_say_so(visit, bundle):
    with running_gateway(model=str(bundle), gateway_token=TOKEN) as guarded:
        page = visit(guarded, "live")
        for token, place, said in (
            ("wrong", "#token-hint", "not accepted"),
            (TOKEN, "#verdict", "Waiting for citations"),
        ):
            page.get_by_label("asks for its token").fill(token)
            with page.expect_navigation():
                page.get_by_role("button", name="Unlock").click()
            expect(page.locator(place)).to_contain_text(said)
        expect(page.locator("#throughput")).to_contain_text("Nothing has come through")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    expect(page.locator("#verdict")).to_have_text("Unknown.")


def test_no_week_is_dropped_in_silence_on_a_screen_of_any_width(visit, bundle):
    records = corpus.records(110, first_pmid=8_001)
    weekly = [record | {"batch": f"week {week}"} for week, record in enumerate(records, 1)]
    with running_gateway(model=str(bundle)) as client:
        client.post("/v1/annotate", json=weekly[:30])
        page = visit(client, "live")
        page.set_viewport_size({"width": 340, "height": 700})
        expect(page.locator("#weeks rect")).to_have_count(30)
        expect(page.locator("#weeks-left")).to_be_hidden()
        client.post("/v1/annotate", json=weekly[30:])
        expect(page.locator("#weeks rect")).to_have_count(104)
        expect(page.locator("#weeks-left")).to_contain_text("6 earlier weeks")
        expect(page.locator("#tiles")).to_contain_text("Micro-F of real traffic")
