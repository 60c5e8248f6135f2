import pytest
from playwright.sync_api import expect

from tests.support.browser import click, go
from tests.support.page_mail import message


def weekly(person, subject, sender, last_days_ago, folder="Reports"):
    for week in range(8):
        raw = message(f"{subject} {week}", sender=sender, days_ago=last_days_ago + 7 * week)
        person.put(folder, raw, read=True)


@pytest.fixture
def outlook(add, open_page):
    def outlook():
        add()
        page = open_page()
        go(page, "Outlook")
        return page

    return outlook


def alerts(page):
    return page.get_by_role("region", name="Overdue").get_by_role("listitem")


def test_a_series_is_snoozed_ended_and_resumed_and_one_order_is_ended_alone(person, outlook):
    weekly(person, "Backup report", "cron@host.example", 12)
    for number, days_ago in enumerate((99, 90, 71, 66, 50, 43, 41, 30, 25, 11, 10), 7700100):
        person.put("Shop", message(f"Order {number} received", sender="a@shop.example", days_ago=days_ago))
        if days_ago > 20:
            sent = message(f"Parcel {number} sent", sender="a@shop.example", days_ago=days_ago - 1)
            person.put("Shop", sent)
    page = outlook()
    report = alerts(page).filter(has_text="Backup report")
    for button, state in (("Snooze", "Until"), ("It has ended", "Ended")):
        click(page, button, report)
        expect(report).to_have_count(0)
        expect(page.get_by_role("region", name="Snoozed and ended")).to_contain_text(state)
        click(page, "Resume")
        expect(report).to_have_count(1)
    click(page, "It has ended", alerts(page).filter(has_text="7700109"))
    expect(page.get_by_role("region", name="Snoozed and ended")).to_contain_text("Order 7700109")
    expect(alerts(page).filter(has_text="Parcel")).to_contain_text(["7700110"])


def test_a_phone_shows_the_week_in_numbers_and_words_and_hides_no_row(person, outlook):
    for number in range(27):
        weekly(person, "Status report", f"cron@host{number}.example", 4)
    page = outlook()
    page.set_viewport_size({"width": 360, "height": 700})
    regular = page.get_by_role("region", name="Regular mail")
    expect(regular.get_by_role("rowheader")).to_have_count(25)
    regular.get_by_text("Show 2 more").click()
    expect(regular.get_by_role("rowheader")).to_have_count(27)
    expect(regular.get_by_role("rowheader").last).to_contain_text(" on ")
    expect(regular.get_by_role("cell").filter(has_text="%").last).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    record = page.get_by_text("Tested on the last").first
    expect(record).to_be_hidden()
    page.get_by_text("How good are these forecasts?").click()
    expect(record).to_be_visible()
