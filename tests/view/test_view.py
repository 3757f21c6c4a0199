"""The report page in Chromium, inside the official MCP Apps host. Set TEST_SCREENSHOTS to a folder to keep pictures."""

import os
import re
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp.client import advertise
from playwright.async_api import async_playwright, expect

from critic_mcp.view.page import page as report_page
from tests import reports
from tests.harness import ROOT, outside_tool
from tests.tools.test_search import VENDORS
from tests.world import bridges, claims, opened, page

pytestmark = pytest.mark.extra

HOSTILE = '<img src="https://evil.example/x" onerror="document.title=1"></script><script>document.title=1</script>'
TEXT = f"😀😀 I love bridges.\n\n{opened('Odrin')} {opened('Velmora', 1990)} {opened('Karsk')}"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})


@pytest.fixture(scope="module")
async def browser():
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=outside_tool("chromium"), args=QUIET)
        yield launched
        await launched.close()


@pytest.fixture(scope="module")
def host_script():
    esbuild = outside_tool("tests/node/node_modules/.bin/esbuild")
    return subprocess.check_output([esbuild, "--bundle", "--minify", "host.js"], cwd=ROOT / "tests/node", text=True)


@pytest.fixture
async def tab(browser):
    tab, faults = await browser.new_page(viewport={"width": 1000, "height": 700}), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    await tab.route("http*://**", lambda route: faults.append(route.request.url) or route.abort())
    yield tab
    await tab.close()
    assert not faults


@pytest.fixture
def app(rig, tab, host_script):
    def dump(reply):
        return reply.model_dump(mode="json", by_alias=True, exclude_unset=True)

    @asynccontextmanager
    async def show(tool, theme="light", withheld=(), **arguments):
        async with rig.client(extensions=[APPS]) as client:

            async def call_tool(params):
                return dump(await client.call_tool(params["name"], params["arguments"]))

            listed = next(item for item in (await client.list_tools()).tools if item.name == tool)
            [resource] = (await client.read_resource(listed.meta["ui"]["resourceUri"])).contents
            assert resource.mime_type == "text/html;profile=mcp-app"
            result = await call_tool({"name": tool, "arguments": arguments})
            result = {name: value for name, value in result.items() if name not in withheld}
            await tab.expose_function("callTool", call_tool)
            await tab.add_script_tag(content=host_script)
            await tab.evaluate("mount", {"html": resource.text, "args": arguments, "result": result, "theme": theme})
            yield tab.frame_locator("iframe")

    return show


@pytest.fixture
def saved(tab, tmp_path):
    async def show(result, name=None):
        (tmp_path / "report.html").write_text(report_page(result, name=name), encoding="utf-8")
        await tab.goto((tmp_path / "report.html").as_uri())

    return show


async def pasted(tab):
    await tab.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    await tab.keyboard.press("ControlOrMeta+V")
    return await tab.locator("textarea").last.input_value()


async def photograph(tab, name):
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        await tab.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


async def test_claims_are_marked_in_place_and_hostile_text_stays_text(rig, app, tab):
    rig.web.serve(
        [*bridges(3)[1:], page("a.example", f"{opened('Velmora')[:-1]} {HOSTILE}", HOSTILE, only_for="Velmora")]
    )
    rig.web.snippet_length = 500
    async with app("verify_claims", text=TEXT) as frame:
        await expect(frame.locator(".mark")).to_have_text([opened("Odrin"), opened("Velmora", 1990), opened("Karsk")])
        await expect(frame.locator(".mark.contradicted")).to_have_attribute("data-sign", "✗")
        first = frame.locator(".claim").first
        await expect(first.locator("blockquote")).to_contain_text(HOSTILE)
        await expect(first).to_contain_text(re.compile("Correction: .*1990.*2019"))
        await expect(frame.locator("main img, main script")).to_have_count(0)
        await first.locator("a").first.click()
        await tab.wait_for_function("opened[0] === 'https://a.example/page'")
        await photograph(tab, "hostile")


async def test_the_keyboard_selects_claims(rig, app, tab):
    rig.web.serve(bridges())
    async with app("verify_claims", text=TEXT) as frame:
        await frame.locator(".mark").first.press("Enter")
        await expect(frame.locator(".claim.open blockquote")).to_have_text(opened("Odrin"))
        await tab.keyboard.press("ArrowDown")
        await expect(frame.locator(".mark[aria-current]")).to_have_text(opened("Karsk"))
        await expect(frame.locator(".claim.open > button")).to_be_focused()


async def test_a_resumed_partial_result_in_the_dark_on_a_phone(rig, app, tab):
    rig.web.serve(bridges())
    first = await rig.call(text=" ".join(claims(4)), max_searches=1)
    await tab.set_viewport_size({"width": 340, "height": 600})
    async with app("verify_claims", "dark", resume=first["run_id"]) as frame:
        await expect(frame.get_by_role("alert")).to_contain_text("Partial result: the search cap was reached.")
        await expect(frame.get_by_role("alert")).to_contain_text(f'resume="{first["run_id"]}", max_searches=15')
        await expect(frame.locator(".mark")).to_have_count(4)
        await expect(frame.locator(".spend")).to_contain_text("Searches 1 / 1")
        await expect(frame.locator("body")).to_have_css("background-color", "rgb(28, 29, 31)")
        assert await frame.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
        await photograph(tab, "narrow-dark")
        await tab.evaluate("bridge.setHostContext({theme: 'light'})")
        await expect(frame.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


async def test_a_search_shows_its_table_evidence_and_searches(local_rig, app, tab):
    local_rig.web.serve(VENDORS)
    async with app("bounded_search", question="Compare the prices of Acme, Borealis and Cirrus") as frame:
        await expect(frame.locator("tr")).to_have_count(4)
        await frame.get_by_label("Source 2").first.click()
        await expect(frame.locator("figure:focus")).to_contain_text("$35")
        await frame.locator("summary").click()
        await expect(frame.locator("details li")).to_have_count(6)  # A search and the seller's page, for each.
        await photograph(tab, "search")


async def test_an_answer_shows_its_criteria_and_versions(rig, app, tab):
    rig.web.serve(bridges())
    async with app("critic_answer", "dark", question="When?", draft=TEXT, criteria=["Under 40 words"]) as frame:
        await expect(frame.locator("h1")).to_have_text("Accepted")
        await expect(frame.locator("header")).to_contain_text("When?")
        await expect(frame.locator(".mark")).to_have_text([opened("Odrin"), opened("Velmora"), opened("Karsk")])
        await expect(frame.locator("main")).to_contain_text("Met: Under 40 words")
        await expect(frame.locator(".changes del, .changes ins")).to_have_text(["1990.", "2019."])
        await photograph(tab, "answer")


async def test_the_rest_of_a_long_result_is_fetched_once(app):
    async with app("verify_claims", claims=[f"{n} + 1 = {n + 1}" for n in range(120)]) as frame:
        await frame.get_by_role("button", name="Show the rest").dblclick()
        await expect(frame.locator(".claim")).to_have_count(120)


async def test_an_error_is_shown(app):
    async with app("verify_claims", claims=[]) as frame:
        await expect(frame.get_by_role("alert")).to_contain_text("nothing to check")


async def test_the_html_file_is_the_same_view_and_opens_only_web_links(rig, tab, tmp_path):
    rig.web.serve(bridges())
    assert (
        rig.cli(
            "verify", "--text", f"{TEXT}\n\n{HOSTILE} I love [it](javascript:alert(1)).", "--html", tmp_path / "r.html"
        )[0]
        == 0
    )
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    (tmp_path / "r.html").write_text(
        html.replace("https://odrin.example/page", "javascript:alert(1)"), encoding="utf-8"
    )
    await tab.goto((tmp_path / "r.html").as_uri())
    await expect(tab.locator(".prose")).to_contain_text([HOSTILE, HOSTILE])
    await expect(tab.locator(".mark.contradicted")).to_have_text(opened("Velmora", 1990))
    await expect(tab.locator("a:not([href^='https://'])")).to_have_count(0)
    assert await tab.title() == "Critic report"


async def test_a_draft_is_rendered_with_its_disputed_words_marked(saved, tab):
    await saved(reports.ferry(), "ferry.md")
    await photograph(tab, "draft")
    draft = tab.locator("[data-panel=original] .prose")
    for selector, texts in {
        "h3": ["The Odrin ferry 😀"],
        "em": ["run by"],
        "ul ol li .mark": ["A return costs $14."],
        "blockquote .mark": ["The captain won the Aldren Prize."],
        "pre": ["odrin --book *now*"],
        "td": ["North", "4"],
        "mark": ["1987", "340", "Aldren Prize"],
        "mark strong": ["1987"],
    }.items():
        assert await draft.locator(selector).all_text_contents() == texts
    assert await draft.locator("a").get_attribute("href") == "https://odrin.example/wiki/Line_(ferry)"
    assert await tab.locator(".claim mark").all_text_contents() == ["1987", "340", "Aldren Prize"]
    assert await draft.locator(".skipped").get_attribute("title") == "Not checked: an opinion"
    assert await tab.title() == "ferry.md · Critic report"
    cards = await tab.locator("#claims").inner_text()
    assert "1987 → 1991" in cards and cards.count("Service began in 1991.") == 1 and "sheet Fleet · cell B2" in cards


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("2*3*4 and a_b_c * d", "<p>2*3*4 and a_b_c * d</p>"),
        ("***a** b* ~~c~~", "<p><strong><em>a</em></strong><em> b</em> <s>c</s></p>"),
        ("``a ` *b*`` \\* &amp;", "<p><code>a ` *b*</code> * &amp;</p>"),
        ("![A pier](https://a.example/p.png) <b>", "<p><em>A pier</em> &lt;b&gt;</p>"),
        ("[a [b]][r] [c]\n\n[r]: https://a.example", "<p><a>a [b]</a> [c]</p>"),
        ("Title\r\n===\r\n3) a\r\n\r\n   b", '<h3>Title</h3><ol start="3"><li><p>a</p><p>b</p></li></ol>'),
        ("> - a\n> b\n\n---", "<blockquote><ul><li><p>a\nb</p></li></ul></blockquote><hr>"),
    ],
)
async def test_markdown_as_people_write_it(saved, tab, source, html):
    await saved(reports.verified(source, []))
    assert re.sub("<a [^>]*>", "<a>", await tab.locator(".prose").inner_html()) == html


async def test_text_built_to_nest_without_end_is_still_drawn(saved, tab):
    text = "\n\n".join(piece * 10_000 + "End." for piece in ("> ", "- ", "[", "*a ", "`a``", "[a]("))
    await saved(reports.verified(text, []))
    assert (await tab.locator(".prose").text_content()).count("End.") == 6


async def test_copying_and_printing_keep_every_correction(saved, tab):
    result = reports.ferry()
    await saved(result)
    await tab.get_by_role("button", name="Corrected text (2)").click()
    await expect(tab.locator(".prose ins")).to_have_text(["1991", "280"])
    await photograph(tab, "corrected")
    await tab.get_by_role("button", name="Copy corrected text").click()
    assert await pasted(tab) == result.corrected_text
    await tab.get_by_role("button", name="Copy report").click()
    report = await pasted(tab)
    assert "“1987” → “1991”" in report and "“340” → “280”" in report and "https://odrin.example/fares" in report
    await tab.emulate_media(media="print")
    await expect(tab.locator(".detail:visible")).to_have_count(4)
    await expect(tab.locator(".prose:visible")).to_have_count(2)


async def test_a_long_text_and_its_claims_lead_to_each_other(saved, tab):
    sentences = [f"Pier {number} is new." for number in range(60)]
    text = "\n\n".join(sentences)
    await saved(reports.verified(text, [reports.claim(n, text, s, "unverifiable") for n, s in enumerate(sentences, 1)]))
    card, mark = tab.locator(".claim[data-claim='40']"), tab.locator(".mark[data-claim='40']")
    await card.locator("button").first.click()
    await expect(mark).to_be_in_viewport()
    await expect(card).to_be_in_viewport()
    await photograph(tab, "long")
    await tab.set_viewport_size({"width": 340, "height": 600})
    await mark.click()
    await expect(card).to_be_in_viewport()
    await card.get_by_role("button", name="Show in text").click()
    await expect(mark).to_be_in_viewport()
    await expect(mark).to_be_focused()


async def test_an_answer_names_its_version_and_changes_and_a_number_leads_to_its_source(saved, tab):
    await saved(reports.revised())
    await expect(tab.locator("h2").first).to_have_text("Answer · Version 2/3")
    await expect(tab.locator("header")).to_contain_text("When did the ferry first sail?")
    assert await tab.locator(".changes").first.locator("del, ins").all_text_contents() == ["1987.", "1991."]
    await tab.get_by_label("Source 1").click()
    await expect(tab.locator("figure:focus")).to_contain_text("No ferry is older.")
    await expect(tab.locator(".claim.open")).to_have_count(0)
    await photograph(tab, "versions")


async def test_a_partial_result_says_in_words_that_nothing_was_judged_and_how_to_go_on(saved, tab):
    text = "The pier is new."
    waiting = reports.claim(1, text, text, "unchecked", reason="model_loading")
    await saved(reports.verified(text, [waiting], status="partial", stop_reason="model_loading"))
    await expect(tab.locator("h1")).to_have_text("Not checked")
    await expect(tab.get_by_role("alert")).to_contain_text("the local model is still loading")
    await tab.get_by_role("alert").get_by_role("button").click()
    assert await pasted(tab) == "critic-mcp verify --resume r1"
    await photograph(tab, "partial")


async def test_a_long_address_in_a_table_fits_a_phone(saved, tab):
    await tab.set_viewport_size({"width": 340, "height": 600})
    await saved(reports.verified(f"| Pier | Site |\n|---|---|\n| North | https://a.example/{'x' * 300} |", []))
    for box in ("html", ".table"):
        assert await tab.locator(box).evaluate("box => box.scrollWidth <= box.clientWidth")


async def test_a_host_shows_a_spanish_result_in_spanish_and_lets_it_be_copied(app, tab):
    async with app("verify_claims", text="La suma de 2 y 2 es 5.") as frame:
        await expect(frame.locator("html")).to_have_attribute("lang", "es")
        await expect(frame.locator("h1")).to_have_text("Refutada")
        await frame.get_by_role("button", name="Copiar el informe").click()
        assert "Afirmación 1, refutada: La suma de 2 y 2 es 5." in await pasted(tab)


async def test_a_calculation_shows_its_cells_as_a_table(saved, tab):
    await saved(reports.accounts())
    card = tab.locator(".claim").first
    await expect(card.locator("th")).to_have_text(["Region", "Q1"])
    await expect(card.locator("td:not(.place)")).to_have_text(["North", "120", "A|B", "80"])
    await expect(card.locator("blockquote")).to_have_text("Q1: 120 + 80 = 200")
    assert "| " not in await card.inner_text() and "line 3" in await card.inner_text()
    await expect(card).to_contain_text("Claim 1 · page 2")
    await photograph(tab, "cells")


async def test_only_the_disputed_words_are_highlighted_when_a_claim_lacks_its_opening(saved, tab):
    await saved(reports.accounts())
    words = tab.locator(".claim[data-claim='2'] [dir=auto]")
    assert await words.inner_html() == "It takes <mark>5</mark> minutes, or 45 in winter."


async def test_references_and_an_overruled_ruling_are_shown_and_copied(saved, tab):
    await saved(reports.accounts())
    await expect(tab.locator("#references .tone")).to_have_text(["✗ Retracted", "✓ Found"])
    await expect(tab.locator("#references a")).to_have_attribute("href", "https://doi.example/10.1/tides")
    await expect(tab.locator(".cited.contradicted")).to_have_text(reports.RETRACTED)
    await tab.get_by_role("button", name="Copy report").click()
    for text in (await tab.locator("main").inner_text(), await pasted(tab)):
        assert "Retracted in 2022." in text and "Ruling not accepted: No passage gives 9." in text


async def test_verified_claims_do_not_hide_a_faulty_reference(saved, tab):
    full = reports.accounts()
    text = full.asked.text
    await saved(reports.verified(text, [reports.claim(1, text, "There are 9 boats.")], references=full.references))
    await expect(tab.locator("h1")).to_have_text("References that need attention: 1")


async def test_the_errors_left_are_named_beside_the_corrected_text_and_in_its_copy(saved, tab):
    result = reports.accounts()
    await saved(result)
    await tab.get_by_role("button", name="Corrected text (1)").click()
    left = ["It takes 5 minutes", "There are 9 boats.", reports.RETRACTED]
    await expect(tab.locator("[data-panel=corrected] .notice li")).to_contain_text(left)
    await photograph(tab, "left")
    await tab.get_by_role("button", name="Copy corrected text").click()
    note = (await pasted(tab)).removeprefix(result.corrected_text)
    assert left[0] in note and left[2] in note and "Sales" not in note


async def test_the_copied_report_has_every_version_of_an_answer(saved, tab):
    result = reports.revised()
    await saved(result)
    await tab.get_by_role("button", name="Copy report").click()
    report = await pasted(tab)
    assert [f"Version {past.iteration}: {past.feedback}\n{past.text}" in report for past in result.history] == [
        True
    ] * 3


async def test_a_wide_table_fits_the_paper(saved, tab):
    row = "|" + "|".join(f"1,234,{number:03}" for number in range(16)) + "|\n"
    await saved(reports.verified(f"{row}|{'-|' * 16}\n{row}", []))
    await tab.set_viewport_size({"width": 720, "height": 1000})
    await tab.emulate_media(media="print")
    first, last = [await cell.bounding_box() for cell in (tab.locator("td").first, tab.locator("td").last)]
    assert last["x"] + last["width"] <= 720 and first["height"] < 20  # Each figure stays on one line.
    await photograph(tab, "print")


async def test_a_withheld_result_is_fetched_by_its_cursor(app):
    async with app("verify_claims", claims=["2 + 2 = 5", "1 + 1 = 2"], withheld=["structuredContent"]) as frame:
        await expect(frame.locator("h1")).to_have_text("Claims that need attention: 1 of 2")


async def test_a_host_that_withholds_all_but_the_text_still_gets_a_readable_report(app, tab):
    async with app(
        "verify_claims", claims=["2 + 2 = 5", "1 + 1 = 2"], withheld=["structuredContent", "_meta"]
    ) as frame:
        await expect(frame.locator(".prose strong").first).to_contain_text("contradicted")
        await expect(frame.get_by_role("alert")).to_have_count(0)
        await photograph(tab, "text-only")
