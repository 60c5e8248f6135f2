"""History, Folders and Outlook."""

import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from foldwise.app.accounts import open_account
from foldwise.app.outlook.account import account_outlook
from tests.support.browser import click, go, press, settle
from tests.support.page_mail import deliver, give_habits, message, usual
from tests.support.person import everything, where


@pytest.fixture
def filed(person, add):
    """Three bills and a ticket that Foldwise filed, a weekly report that is late, and mail to review."""
    give_habits(person, 70)
    for week in range(20):
        report = message(f"Backup report {week}", sender="cron@host.example", days_ago=12 + 7 * week)
        person.put("Reports", report, read=True)
    mail = deliver(person, *(usual("Bills", 100 + n, 1 + 1.5 * n) for n in range(3)), usual("Travel", 100, 1))
    deliver(person, message("Lunch?"), message("Re: Lunch?", days_ago=0.2))
    add()
    assert [where(person, raw) for raw in mail] == [["Bills"]] * 3 + [["Travel"]]
    return mail


def profile():
    with open_account("home") as account:
        return account.profile


def test_history_is_searched_and_undone_one_or_many(person, filed, open_page):
    before = everything(person)
    page = open_page()
    go(page, "History")
    expect(page.locator(".move").first).to_contain_text("inside your budget")
    expect(page.locator(".move .tag")).to_have_text(["Not yet seen"] * 4)
    click(page, "Undo: Water bill 101")
    assert [where(person, raw) for raw in filed] == [["Bills"], ["INBOX"], ["Bills"], ["Travel"]]

    page.get_by_label("Search moves").fill("WATER")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_label("Select all").check()
    click(page, "Undo selected")
    expect(page.locator(".move .tag")).to_have_text(["Undone"] * 3)
    assert [where(person, raw) for raw in filed] == [["INBOX"]] * 3 + [["Travel"]]
    assert everything(person) == before


def test_a_correction_shows_its_lesson_and_offers_the_similar_moves(person, filed, open_page):
    page = open_page()
    go(page, "History")
    person.move("Bills", filed[0], "Club")
    page.locator(".health summary").click()
    click(page, "Check for changes now")
    page.get_by_role("link", name="Corrected").click()
    expect(page.locator(".move")).to_contain_text(["belongs in Club, not Bills"])
    with page.expect_navigation():
        page.get_by_role("link", name="Revisit 2 similar moves").click()
    click(page, "Move there")
    expect(page.get_by_text("No similar move is left")).to_be_visible()
    assert [where(person, raw) for raw in filed] == [["Club"]] * 3 + [["Travel"]]


def test_budget_modes_and_rules_are_saved(filed, open_page):
    page = open_page()
    go(page, "Folders")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("output b:visible")).to_contain_text("At 3%: ")
    assert profile().budget == 0.02
    page.keyboard.press("Tab")
    press(page, "Enter")
    assert profile().budget == 0.03

    page.get_by_label("Mode of Club").select_option("suggest")
    settle(page)
    assert profile().modes == {"Club": "suggest"}

    page.get_by_label("Address, domain").fill("no address")
    click(page, "Add rule")
    expect(page.locator("#notice")).to_contain_text("names no sender")
    page.get_by_label("Address, domain").fill("Ann@Example.org")
    page.get_by_label("Where such mail goes").select_option("Club")
    click(page, "Add rule")
    assert profile().rules == (("sender", "ann@example.org", "Club"),)
    go(page, "Review")
    expect(page.locator("#choice-1")).to_contain_text("Club")
    go(page, "Folders")
    click(page, "Remove the rule")
    assert profile().rules == ()


def test_overdue_mail_is_snoozed_ended_and_resumed(filed, open_page):
    def silences():
        with open_account("home") as account:
            return [until is None for until in account_outlook(account, time.time()).silenced.values()]

    page = open_page()
    go(page, "Outlook")
    alert = (
        page.get_by_role("region", name="Overdue").get_by_role("listitem").filter(has_text="Backup report")
    )
    expect(page.locator(".days").last).to_contain_text("Bills")
    expect(page.get_by_role("region", name="Track record")).to_contain_text("Brier")
    for button, ended in (("Snooze", False), ("It has ended", True)):
        click(page, button, alert)
        expect(alert).to_have_count(0)
        assert silences() == [ended]
        click(page, "Resume")
        expect(alert).to_have_count(1)
    assert silences() == []


def test_empty_views_say_what_to_do_next(add, open_page):
    add()
    page = open_page()
    advice = {
        "Review": "See what",
        "History": "foldwise sort",
        "Folders": "no folders",
        "Outlook": "File some",
    }
    for view, words in advice.items():
        go(page, view)
        expect(page.locator("main")).to_contain_text(words)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_every_view_passes_axe_and_fits_the_screen(filed, open_page, scheme, width):
    def check():
        assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page = open_page()
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.keyboard.type("b")
    check()
    for view in ("History", "Folders", "Outlook"):
        go(page, view)
        check()
