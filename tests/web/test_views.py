"""History, Folders and Tidy, in a browser."""

import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from foldwise.app.accounts import open_account
from tests.support.browser import click, go, press, settle
from tests.support.kinds import mail_of_kind
from tests.support.mail import DAY
from tests.support.page_mail import deliver, sync_now
from tests.support.person import everything, where


def profile():
    with open_account("home") as account:
        return account.profile


def test_history_keeps_its_search_and_ticks_and_undoes_only_what_was_meant(person, filed, open_page):
    before = everything(person)
    page = open_page()
    go(page, "History")
    expect(page.locator(".move").first).to_contain_text("inside your budget")
    page.get_by_label("Search mail").fill("BILL water")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    tick = page.get_by_role("checkbox", name="Water bill 102")
    tick.check()
    press(page, "Enter")
    page.get_by_role("button", name="Undo: Water bill 101").dblclick()
    settle(page)
    assert [where(person, raw) for raw in filed] == [["Bills"], ["INBOX"], ["Bills"], ["Travel"]]

    person.move("Bills", filed[0], "Club")
    sync_now()
    expect(page.locator(".learned")).to_contain_text("belongs in Club, not Bills")
    expect(page.locator(".move")).to_have_count(3)
    expect(tick).to_be_checked()
    with page.expect_navigation():
        page.get_by_role("link", name="Revisit 1 similar move").click()
    click(page, "Move there")
    expect(page.get_by_text("No similar move is left")).to_be_visible()
    assert [where(person, raw) for raw in filed] == [["Club"], ["INBOX"], ["Club"], ["Travel"]]
    assert everything(person) == before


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
    expect(page.get_by_label("Address, domain")).to_have_value("no address")
    page.get_by_label("Address, domain").fill("Ann@Example.org")
    page.get_by_label("Where such mail goes").select_option("Club")
    click(page, "Add rule")
    assert profile().rules == (("sender", "ann@example.org", "Club"),)
    click(page, "Remove the rule")
    assert profile().rules == ()

    page.context.set_offline(True)
    page.get_by_label("Mode of Club").select_option("off")
    expect(page.locator("#notice.bad")).to_be_in_viewport()
    expect(page.get_by_label("Mode of Club")).to_have_value("suggest")
    expect(page.locator(".health summary")).to_contain_text("does not answer", use_inner_text=True)
    page.context.set_offline(False)
    expect(page.locator(".health summary")).to_contain_text("checked", use_inner_text=True)


def test_a_heap_is_tidied_as_edited_and_comes_back_as_one(person, add, open_page):
    def some(kind, firm, count):
        return deliver(
            person, *(mail_of_kind(kind, n, firm, at=time.time() - n * DAY) for n in range(3, 3 + count))
        )

    person.create_folder("Shopping")
    groups = some("newsletter", "owl", 12), some("newsletter", "fox", 3), some("purchase", "shop", 5)
    groups += some("social", "chat", 4), some("person", "home", 2)
    add()
    before = everything(person)
    page = open_page()
    expect(page.get_by_role("link", name="Unsubscribe from")).to_have_attribute(
        "href", "https://owl.example/leave"
    )
    page.get_by_label("Keep in the inbox: news@fox").check()
    page.get_by_label("File social").uncheck()
    expect(page.get_by_role("button", name="Move 17 messages")).to_be_visible()
    page.get_by_label("Folder for newsletter").fill("Trash")
    press(page, "Enter")
    expect(page.locator("#notice.bad")).to_contain_text("Choose another name")
    page.get_by_label("Folder for newsletter").fill("Reading")
    page.get_by_label("Folder for orders").fill("shopping")
    assert person.folders() == ["INBOX", "Shopping"]

    page.get_by_role("button", name="Move 17 messages").dblclick()
    expect(page.locator("#notice")).to_contain_text("Moved 17 messages: 12 to Reading, 5 to Shopping")
    places = [{folder for raw in group for folder in where(person, raw)} for group in groups]
    assert places == [{"Reading"}, {"INBOX"}, {"Shopping"}, {"INBOX"}, {"INBOX"}]
    click(page, "Undo the tidy")
    expect(page.locator("#notice")).to_contain_text(
        "Put 17 messages back. Mail is no longer filed by its kind"
    )
    assert sorted(person.messages("INBOX")) == before


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_every_view_passes_axe_and_fits_the_screen(person, filed, open_page, scheme, width):
    def check():
        assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    deliver(person, *(mail_of_kind("newsletter", n, at=time.time() - (9 + n) * DAY) for n in range(6)))
    person.put("Correspondence/Landlord/Maintenance", mail_of_kind("person"))
    sync_now()
    page = open_page()
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.keyboard.type("b")
    check()
    for view in ("Tidy", "History", "Folders", "Outlook"):
        go(page, view)
        check()
