from playwright.sync_api import expect

from tests.support.browser import click, press, settle
from tests.support.page_mail import deliver, message, sync_now, usual
from tests.support.person import everything, where


def test_keys_file_leave_skip_and_undo_and_no_mail_is_altered(person, habits, add, open_page):
    bill, ticket, note = deliver(
        person, usual("Bills", 9, 1), usual("Travel", 9, 2), message("Hi", days_ago=3)
    )
    before = everything(person)
    add()
    page = open_page()
    subject = page.locator(".letter h2")
    expect(page.locator(".preview")).to_have_text("amount due meter reading")
    expect(page.locator(".choice[data-keys='1']")).to_contain_text("Bills")

    press(page, "1")
    expect(subject).to_have_text("Train ticket 9")
    expect(page.locator(".preview")).to_have_text("platform seat journey")
    third = page.locator("#choice-3").get_attribute("value")
    press(page, "ArrowRight")
    press(page, "0")
    expect(subject).to_have_text("Train ticket 9")  # What was skipped comes round again.
    press(page, "3")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [where(person, raw) for raw in (bill, ticket, note)] == [["Bills"], [third], ["INBOX"]]

    for returned in ("Train ticket 9", "Hi", "Water bill 9"):
        press(page, "Backspace")
        expect(subject).to_have_text(returned)
    expect(page.get_by_role("link", name="This week · 3")).to_be_visible()
    assert [where(person, raw) for raw in (bill, ticket, note)] == [["INBOX"]] * 3
    assert everything(person) == before


def test_typing_finds_or_makes_a_folder_and_the_next_guess_follows(person, habits, add, open_page):
    found, first, _ = deliver(
        person,
        message("Hello", days_ago=1),
        *(message(f"Vet visit {n}", "cat jab", sender="desk@vet.example", days_ago=2 + n) for n in range(2)),
    )
    add()
    page = open_page()
    page.keyboard.type("trav")
    press(page, "Enter")
    assert where(person, found) == ["Travel"]

    page.keyboard.type("Pets 1")
    press(page, "Enter")
    assert where(person, first) == ["Pets 1"]
    expect(page.locator("#choice-1")).to_contain_text("Pets 1")
    assert person.folders() == ["Bills", "Club", "INBOX", "Pets 1", "Travel"]


def test_similar_mail_goes_as_a_batch_and_comes_back_as_one(person, habits, add, open_page):
    bills = deliver(person, *(usual("Bills", 10 + n, 1 + n) for n in range(4)))
    [advert] = deliver(person, message("Win a hosepipe", sender="billing@water.example", days_ago=5))
    add()
    page = open_page()
    expect(page.locator(".similar")).to_contain_text("3 similar messages")
    page.keyboard.press("+")
    page.get_by_label("Water bill 13").uncheck()
    press(page, "1")
    assert [where(person, raw) for raw in (*bills, advert)] == [["Bills"]] * 3 + [["INBOX"]] * 2
    press(page, "Backspace")
    assert [where(person, raw) for raw in bills] == [["INBOX"]] * 4


def test_one_gesture_gives_one_answer(person, habits, add, open_page):
    mail = deliver(person, *(usual("Bills", 10 + n, 1 + n) for n in range(6)))
    add()
    page = open_page()

    def places():
        settle(page)
        return [where(person, raw)[0] for raw in mail]

    box = page.locator("#choice-1").bounding_box()
    page.mouse.click(box["x"] + 90, box["y"] + 9)
    settle(page)
    page.mouse.down(click_count=2)  # The second half of a double click, once the next message is there.
    page.mouse.up(click_count=2)
    page.keyboard.press("Space")
    assert places() == ["Bills", *["INBOX"] * 5]

    page.locator("#finder").click()
    expect(page.get_by_role("option")).to_have_text(["Bills", "Club", "Travel"])
    page.get_by_role("option", name="Club").click(button="right")
    page.get_by_role("option", name="Travel").click()
    assert places() == ["Bills", "Travel", *["INBOX"] * 4]

    page.keyboard.type("2026 Taxes\n")
    assert places()[2:] == ["2026 Taxes", *["INBOX"] * 3]
    page.keyboard.type("0Rent\n")  # The name is typed before the answer to 0 has come.
    expect(page.locator("#notice")).to_contain_text("Made the folder Rent")
    assert places()[3:] == ["INBOX", "Rent", "INBOX"]

    click(page, "Undo", page.locator("#notice"))
    expect(page.locator("#notice")).to_contain_text("Took back")
    expect(page.locator("#notice").get_by_role("button", name="Undo")).to_have_count(0)


def test_review_follows_the_mailbox_but_holds_its_message(person, habits, add, open_page):
    bill, older = deliver(person, usual("Bills", 9, 1), usual("Bills", 8, 2))
    add()
    page = open_page()
    page.keyboard.type("+Tra")
    deliver(person, message("Newer"))
    sync_now()
    expect(page.get_by_role("link", name="This week · 3")).to_be_visible()
    expect(page.locator(".letter h2")).to_have_text("Water bill 9")
    expect(page.locator("#all-similar")).to_be_checked()

    page.keyboard.type("sh")
    press(page, "Enter")
    expect(page.locator("#notice.bad")).to_contain_text("Choose another name")
    expect(page.locator("#finder:focus")).to_have_value("Trash")
    expect(page.locator("#all-similar")).to_be_checked()
    page.keyboard.press("Escape")

    person.move("INBOX", bill, "Club")
    sync_now()
    expect(page.locator("#settled")).to_contain_text("It is now in Club")
    settle(page)
    press(page, "1")
    assert (where(person, bill), where(person, older)) == (["Club"], ["INBOX"])
    press(page, "ArrowRight")
    expect(page.locator(".letter h2")).to_have_text("Water bill 8")


def test_a_phone_shows_the_text_and_every_answer_beside_a_notice(person, habits, add, open_page):
    subject, lines = "A subject so long that no phone could show it in one line", "A line of text.\n" * 40
    deliver(person, message("Hi"), message(subject, lines, days_ago=1))
    add()
    page = open_page()
    page.set_viewport_size({"width": 375, "height": 667})
    click(page, "Leave in the inbox")
    expect(page.locator(".preview")).to_contain_text("A line")
    text, notice, answers = (
        page.locator(part).bounding_box() for part in (".preview", "#notice", ".answers")
    )
    assert notice["y"] + notice["height"] <= answers["y"] < answers["y"] + answers["height"] <= 667
    assert (notice["y"] - text["y"]) // 22 >= 6  # Lines, even under the notice and a subject of two.
    assert page.locator(".letter h2").evaluate("(title) => title.scrollWidth <= title.clientWidth")
