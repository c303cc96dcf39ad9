"""The HTML page, in a real browser."""

import os
import shutil

import pytest

from wordbench.report.api import leaderboard
from wordbench.report.board import Board
from wordbench.report.render import show


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("no Chromium or Chrome is on the path")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with playwright.sync_playwright() as driver:
        flags = ["--disable-background-networking", *["--no-sandbox"] * as_root]
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of a folder or a board. Any request, script error or alert fails the test."""
    file, page, surprises = tmp_path / "board.html", browser.new_page(), []
    page.set_default_timeout(15_000)
    page.on("request", lambda request: request.url == file.as_uri() or surprises.append(request.url))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda surprise: surprises.append(surprise))

    def visit(source, **options):
        if isinstance(source, Board):
            show(source, "html", file)
        else:
            leaderboard(source, output=file, **options)
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert surprises == []


def names(page):
    return [text.partition("\n")[0] for text in page.locator("#board tbody th").all_inner_texts()]


def cell(page, row, column):
    return page.locator("#board tbody tr").nth(row).locator("button").nth(column)


def test_sorting_and_filtering(visit, contest):
    page = visit(contest)
    assert names(page) == ["strong", "close", "middling", "weak", "partial"]
    assert cell(page, 0, 4).inner_text().split()[:2] == ["0.700*", "100%"]
    assert cell(page, 4, 4).inner_text().split("\n") == ["n/a", "not run"]
    page.get_by_role("button", name="easy").click()
    assert names(page) == ["strong", "close", "partial", "middling", "weak"]
    for _ in range(2):
        page.locator("#board thead").get_by_text("hard").click()
    assert names(page) == ["weak", "middling", "close", "strong", "partial"]
    page.fill("#filter", "NG")
    assert names(page) == ["middling", "strong"]
    assert page.locator("#intervals circle").count() == 2
    page.select_option("#kind", "Extrinsic")
    assert page.get_by_role("button", name="easy").count() == 0
    page.fill("#filter", "nobody")
    assert names(page) == []


def test_plots_put_scores_where_their_axes_say(visit, contest):
    page = visit(contest)
    page.select_option("#measure", "hard, accuracy")
    ticks = page.locator("#intervals svg > text").all()
    place = {tick.text_content(): float(tick.get_attribute("x")) for tick in ticks}
    dots = [float(dot.get_attribute("cx")) for dot in page.locator("#intervals circle").all()]
    assert [dots[0], dots[-1]] == pytest.approx([place["0.7"], place["0.2"]])
    assert page.locator("#cost circle").count() == 4
    assert page.locator("#losses polyline").count() == 5
    assert "Across 4 embedders, Spearman's correlation is 1.00" in page.inner_text("#verdict")


def test_the_keyboard_reaches_sections_and_worst_items(visit, contest):
    page = visit(contest)
    for key in ["Tab"] * 3 + ["ArrowDown"] * 4 + ["ArrowRight"] * 3 + ["Enter"]:
        page.keyboard.press(key)
    detail = page.inner_text("#detail")
    assert "weak on easy" in detail
    assert "early\t300\t100%\t0.400" in detail
    assert "no item is known" in detail
    assert "<i>riddle 300</i>" in detail  # the first unknown item
    assert detail.count("</i>\t0.00") == 10
    page.keyboard.press("Escape")
    assert not page.is_visible("#detail")
    assert page.evaluate("document.activeElement.innerText").startswith("0.300")


def test_the_page_can_leave_out_the_data(visit, contest):
    page = visit(contest, item_text=False)
    cell(page, 3, 3).click()
    assert "item 301" in page.inner_text("#detail")
    assert "riddle" not in page.content()


def test_names_stay_text_and_fit_a_phone_in_both_themes(visit, hostile, hostile_names):
    page = visit(hostile)
    assert names(page) == hostile_names[::-1]
    cell(page, 1, 3).click()
    assert hostile_names[5] in page.inner_text("#detail h2")
    assert page.locator("img, i, dialog b").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_long_board_shows_its_top_first(visit, record):
    page = visit(Board([record(f"sgns:dim={number}", "t", number / 40) for number in range(35)]))
    assert len(names(page)) == 30
    page.click("#more")
    assert len(names(page)) == 35


def test_a_board_without_any_score_still_opens(visit, record):
    page = visit(Board([record("blank", "t", 0.5, known=0)]))
    assert "no item is known" in page.inner_text("#board")
