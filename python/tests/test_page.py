"""The HTML page, in Chromium."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

STORY = (
    "Margaret Thornton opened the shop. She counted her coins. Robert Hale came in, and he took "
    "off his hat. He asked Margaret for her ledger.\n\n"
)
PHONE = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has short.html, long.html and both.html, and the JSON of short.txt."""
    folder = tmp_path_factory.mktemp("pages")
    (folder / "short.txt").write_text(STORY + "<img src=x onerror=alert(1)> is no picture.")
    (folder / "long.txt").write_text(STORY * 90)
    for arguments in [
        "short.txt -o short.html",
        "long.txt -o long.html",
        "long.txt short.txt -o both.html",
        "short.txt -o short.json",
    ]:
        command = [sys.executable, "-m", "corefgym", "resolve", *arguments.split()]
        subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def visit(browser, folder):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def visit(name, fragment="", viewport=None):
        page.set_viewport_size(viewport or {"width": 1100, "height": 700})
        page.goto((folder / name).as_uri() + fragment)
        return page

    yield visit
    page.close()
    assert not errors


def position(page):
    return int(page.locator(".position").inner_text().split()[0])


def test_the_list_has_the_names_that_json_has_and_markup_stays_text(visit, folder):
    page = visit("short.html")
    names = [it["name"] for it in json.loads((folder / "short.json").read_text())["entities"]]
    assert sorted(page.locator(".entities button").all_inner_texts()) == sorted(names)
    assert "<img src=x" in page.locator("article").text_content()
    expect(page.locator("img")).to_have_count(0)


def test_mentions_are_visited_forward_and_back(visit):
    page = visit("short.html")
    page.locator("mark", has_text="She").click()
    count = page.locator("mark.chosen").count()
    expect(page.locator(".position")).to_have_text(f"2 of {count}")
    expect(page.locator(".confidence")).to_have_text(re.compile(r"is (almost certain|very likely)"))
    expect(page.locator(".type")).to_have_text("person")
    page.get_by_label("Next mention").click()
    expect(page.locator("mark.current")).to_have_text("her")
    for expected in [2, 1, count]:
        page.get_by_label("Previous mention").click()
        assert position(page) == expected


def test_a_visit_starts_from_where_the_reader_is(visit):
    page = visit("long.html")
    page.locator("mark").nth(500).scroll_into_view_if_needed()
    page.locator(".entities button").first.click()
    later = position(page)
    assert later > 100
    expect(page.locator("mark.current")).to_be_in_viewport()
    page.locator("mark").nth(200).scroll_into_view_if_needed()
    page.get_by_label("Next mention").click()
    assert 1 < position(page) < later
    current, panel = (page.locator(it).bounding_box() for it in ["mark.current", ".panel"])
    assert current["y"] >= panel["y"] + panel["height"]


@pytest.mark.parametrize("way", ["Escape", "button"])
def test_all_entities_are_shown_again(visit, way):
    page = visit("short.html")
    page.locator(".entities button").first.click()
    expect(page.locator("article.focused")).to_have_count(1)
    page.keyboard.press(way) if way == "Escape" else page.get_by_text("Show all").click()
    expect(page.locator("article.focused, mark.current, mark.chosen")).to_have_count(0)
    expect(page.locator(".browse")).to_be_hidden()
    expect(page.locator(".entities button").first).to_be_focused()


def test_the_two_sides_of_a_merge_look_different_and_match_the_caption(visit):
    page = visit("short.html", "#step=1")
    style = "it => getComputedStyle(it).outlineStyle"
    for side, line in [("first-side", "solid"), ("second-side", "dashed")]:
        mark, chip = page.locator(f"mark.{side}"), page.locator(f".merge .{side}")
        expect(chip).to_have_text(mark.text_content())
        assert mark.evaluate(style) == chip.evaluate(style) == line
    expect(page.locator(".verdict")).to_have_text(re.compile(r"^[a-z ]+ \(\d+%\)$"))


def test_keyboard_focus_survives_a_step(visit):
    page = visit("short.html", "#step=1")
    back = page.get_by_label("Previous merge")
    back.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".step")).to_contain_text("Merge 0 of")
    expect(back).to_be_focused()

    page.evaluate("location.hash = '#step=3'")
    expect(page.locator(".step")).to_contain_text("Merge 3 of")
    page.get_by_role("button", name="Play").click()
    page.locator(".entities button").first.focus()
    expect(page.locator(".step")).to_contain_text("Merge 5 of")
    expect(page.locator(".entities button:focus")).to_have_count(1)


def test_the_address_follows_the_slider_of_one_document(visit):
    page = visit("both.html", "#step=2")
    steps = page.locator(".step")
    expect(steps.first).to_contain_text("Merge 2 of")
    expect(steps.last).to_have_text(re.compile(r"Merge (\d+) of \1"))
    page.get_by_label("Merges made").last.fill("3")
    expect(page).to_have_url(re.compile(r"#step=3&document=2$"))
    page.reload()
    expect(steps.first).to_have_text(re.compile(r"Merge (\d+) of \1"))
    expect(steps.last).to_contain_text("Merge 3 of")
    expect(steps.last).to_be_in_viewport()


def test_captions_and_the_list_fit_a_phone(visit):
    page = visit("long.html", viewport=PHONE)
    button = page.locator(".entities button").first
    expect(button).to_be_in_viewport(ratio=1)
    button.click()
    for part in [".merge", ".verdict", ".position", ".confidence", ".all", "mark.current"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator(".merge").evaluate("it => it.scrollWidth <= it.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
