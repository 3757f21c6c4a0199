"""The report page in Chromium, inside the official MCP Apps host. Set TEST_SCREENSHOTS to a folder to keep pictures."""

import os
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp.client import advertise
from playwright.async_api import async_playwright, expect

from tests.harness import ROOT, outside_tool
from tests.test_search import VENDORS
from tests.world import bridges, claims, opened, page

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
    async def show(tool, theme="light", **arguments):
        async with rig.client(extensions=[APPS]) as client:

            async def call_tool(params):
                return dump(await client.call_tool(params["name"], params["arguments"]))

            listed = next(item for item in (await client.list_tools()).tools if item.name == tool)
            [resource] = (await client.read_resource(listed.meta["ui"]["resourceUri"])).contents
            assert resource.mime_type == "text/html;profile=mcp-app"
            result = await call_tool({"name": tool, "arguments": arguments})
            await tab.expose_function("callTool", call_tool)
            await tab.add_script_tag(content=host_script)
            await tab.evaluate("mount", {"html": resource.text, "args": arguments, "result": result, "theme": theme})
            yield tab.frame_locator("iframe")

    return show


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
        await expect(frame.locator(".mark.contradicted")).to_have_attribute("data-sign", "✗2")
        first = frame.locator(".claim").first
        await expect(first.locator("blockquote")).to_contain_text(HOSTILE)
        await expect(first).to_contain_text("Correction: Stated 1990; found 2019.")
        await expect(frame.locator("main img, main script")).to_have_count(0)
        await first.locator("a").click()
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
        await expect(frame.get_by_role("alert")).to_contain_text("Partial result: max searches")
        await expect(frame.locator(".mark")).to_have_count(4)
        await expect(frame.locator(".spend")).to_contain_text("Searches 1 of 1")
        await expect(frame.locator("body")).to_have_css("background-color", "rgb(28, 29, 31)")
        assert await frame.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
        await photograph(tab, "narrow-dark")
        await tab.evaluate("bridge.setHostContext({theme: 'light'})")
        await expect(frame.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


async def test_a_search_shows_its_table_evidence_and_searches(local_rig, app, tab):
    local_rig.web.serve(VENDORS)
    async with app("bounded_search", question="Compare the prices of Acme, Borealis and Cirrus") as frame:
        await expect(frame.locator("tr")).to_have_count(4)
        await frame.get_by_label("Evidence 2").click()
        await expect(frame.locator("figure:focus")).to_contain_text("$35")
        await frame.locator("summary").click()
        await expect(frame.locator("details li")).to_have_count(3)
        await photograph(tab, "search")


async def test_an_answer_shows_its_criteria_and_versions(rig, app, tab):
    rig.web.serve(bridges())
    async with app("critic_answer", "dark", question="When?", draft=TEXT, criteria=["Under 40 words"]) as frame:
        await expect(frame.locator("h1")).to_have_text("Answer accepted")
        await expect(frame.locator(".mark")).to_have_text([opened("Odrin"), opened("Velmora"), opened("Karsk")])
        await expect(frame.locator("main")).to_contain_text("Met: Under 40 words")
        await photograph(tab, "answer")


async def test_the_rest_of_a_long_result_is_fetched(app):
    async with app("verify_claims", claims=[f"{n} + 1 = {n + 1}" for n in range(120)]) as frame:
        await frame.get_by_role("button", name="Show the rest").click()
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
    await expect(tab.locator(".prose")).to_contain_text(HOSTILE)
    await expect(tab.locator(".mark.contradicted")).to_have_text(opened("Velmora", 1990))
    await expect(tab.locator("a:not([href^='https://'])")).to_have_count(0)
    assert await tab.title() == "Critic report"
