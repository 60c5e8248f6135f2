"""What the page says is so. These need no browser."""

import time

import pytest

from foldwise.app.accounts import open_account, remove_account
from foldwise.app.sort import sort_inbox
from foldwise.store.files import StoreError
from foldwise.web import account_list, served_account
from foldwise.web.views import folders
from tests.support.kinds import mail_of_kind
from tests.support.mail import DAY
from tests.support.page_mail import deliver, give_habits, message, sync_now, usual
from tests.support.person import MaildirPerson, where
from tests.support.servers import wait_until


@pytest.mark.parametrize("folder", ["", "Bills"])
@pytest.mark.parametrize(("target", "fate"), [(None, "It has been deleted."), ("Club", "It is now in Club.")])
def test_an_answer_on_mail_that_has_gone_says_where(person, habits, add, open_client, folder, target, fate):
    bill, _ = deliver(person, usual("Bills", 9, 1), message("Next", days_ago=2))
    add()
    client = open_client()
    person.move("INBOX", bill, target) if target else person.delete("INBOX", bill)
    view = client.answer(folder=folder)
    assert view.failed
    assert view.notice.endswith(f"“Water bill 9”. {fate}")
    assert "This week · 1" in view.text


@pytest.mark.parametrize(("folder", "holder"), [("", "INBOX"), ("Bills", "Bills")])
def test_nothing_is_taken_back_once_it_is_deleted(person, habits, add, open_client, folder, holder):
    [bill] = deliver(person, usual("Bills", 9, 1))
    add()
    client = open_client()
    ticket = client.answer(folder=folder).values("answer")[0]
    person.delete(holder, bill)
    view = client.post("take-back", answer=ticket)
    assert view.notice == "Could not bring back “Water bill 9”. It has been deleted."


def test_history_says_where_mail_is_now_and_finds_what_stayed(person, filed, open_client):
    client = open_client()
    person.move("Bills", filed[0], "Trash")
    person.delete("Bills", filed[1])
    view = client.post("check?view=history&q=bill+water")
    assert "q=bill+water" in view.url
    assert "Water bill 100 Bills now in Trash" in view.text
    assert "Water bill 101 Bills deleted" in view.text
    assert len(set(view.values("move"))) == 1
    assert "Mail that Foldwise has not moved Lunch?" in client.get("history?q=ann+lunch").text


def test_mail_that_only_awaits_a_sort_says_so(person, filed, open_client):
    [ticket] = deliver(person, usual("Travel", 101, 0.01))
    sync_now()
    client = open_client()
    assert "Not sorted yet; Foldwise would file it in Travel." in client.get("review?tab=recent").text
    assert "filed “Train ticket 101”" in client.post("sort").notice
    assert where(person, ticket) == ["Travel"]


def test_a_rule_made_from_a_message_outlasts_a_correction_and_says_so(person, habits, add, open_client):
    def post(number):
        return message(f"Post {number}", list_id="Owls <owls.lists.example>", days_ago=3 - number)

    deliver(person, post(0))
    add()
    client = open_client()
    offers = client.get(f"rule?mail={client.first.values('mail')[0]}").values("offered")
    assert offers == ["list:owls.lists.example", "sender:ann@example.org", "sender:example.org", "subject:"]
    client.post("add-rule", offered=offers[0], folder="Club")
    assert client.get("review?tab=recent").values("folder")[0] == "Club"
    client.post("sort")
    view = client.post("correct", move=client.get("history").values("move")[0], folder="Bills")
    assert "By your rule, new mail from the list owls.lists.example goes to Club" in view.notice
    assert "Your rule still says" in view.text
    assert "Learned" not in view.text


@pytest.mark.parametrize("field", ["batch", "all"])
def test_a_sort_longer_than_a_page_is_undone_as_one(person, habits, add, open_client, field):
    deliver(person, *(message(f"Note {n}", days_ago=1 + n / 100) for n in range(70)))
    add()
    client = open_client()
    client.post("add-rule", field="sender", pattern="ann@example.org", folder="Club")
    client.post("sort")
    view = client.get("history")
    assert "Select all 70" in view.text
    assert "Undo all 70" in view.text
    assert client.post("undo", **{field: view.values(field)[0]}).notice.startswith("Put 70 messages back.")
    assert len(person.messages("INBOX")) == 70


@pytest.mark.parametrize("field", ["batch", "all"])
def test_undoing_a_whole_tidy_in_history_stops_the_filing(person, add, open_client, field):
    deliver(person, *(mail_of_kind("newsletter", n, at=time.time() - n * DAY) for n in range(3)))
    add()
    client = open_client()
    client.post("confirm", **{"row": "Newsletters", "wanted": "Newsletters", "folder:Newsletters": "News"})
    assert "no longer filed" not in client.post("undo", move=client.get("history").values("move")[0]).notice
    notice = client.post("undo", **{field: client.get("history").values(field)[0]}).notice
    assert notice.startswith("Put 2 messages back.")
    assert "no longer filed" in notice


def test_the_slider_obeys_the_modes_and_rounds_no_budget(filed, open_client):
    client = open_client()
    view = client.post("budget", budget=0.0025)
    assert "is now 0.25%" in view.notice
    before = int(view.text.partition("At 20%: ")[2].partition("%")[0])
    view = client.post("mode", folder="Club", mode="suggest")
    assert 0 < int(view.text.partition("At 20%: ")[2].partition("%")[0]) < before - 20


def test_what_the_tray_keeps_is_reviewed(person, filed, open_client):
    person.create_folder("Archive")
    sync_now()
    client = open_client()
    assert "Make Archive the tray" in client.get("folders").text
    client.post("mode", folder="Archive", mode="tray")
    assert "now 5%" in client.post("tray-budget", budget=0.05).notice
    [odd] = deliver(person, message("Quite new", "zebra", sender="who@else.example", days_ago=40))
    sync_now()
    person.move("INBOX", odd, "Archive")
    with open_account("home") as account:
        sort_inbox(account, time.time())
    view = client.get("review?tab=tray")
    assert "Tray · 1" in view.text
    ticket = client.post("answer", mail=view.values("mail")[0], folder="Club").values("answer")[0]
    assert where(person, odd) == ["Club"]
    assert "Tray · 1" in client.post("take-back", answer=ticket).text


def test_an_empty_account_offers_no_round_of_buttons(add, open_client):
    add()
    client = open_client()
    for address in ("review", "tidy", "history", "outlook"):
        view = client.get(address)
        assert "no mail yet" in view.text
        assert 'class="button"' not in view.html


def test_a_setting_that_cannot_be_stored_turns_the_corner_red(add, open_client, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    add()
    client = open_client()
    with monkeypatch.context() as patched:
        patched.setattr(folders, "set_budget", refuse)
        assert client.post("budget", budget=0.1).notice == "Saving failed. The disk is full."
    assert "needs attention" in client.get("folders").text
    assert "needs attention" not in client.post("budget", budget=0.1).text


def test_a_mailbox_that_is_back_is_noticed_unasked(person, add, monkeypatch):
    def trouble():
        with open_account("home") as account:
            return account.store.state.trouble

    for pause in ("CHECK_SECONDS", "TICK_SECONDS"):
        monkeypatch.setattr(served_account, pause, 0.02)
    add()
    with account_list.served_accounts(["home"], watched=False):
        away = person.root.rename(person.root.with_name("away"))
        assert "foldwise add" in wait_until(trouble)
        away.rename(person.root)
        wait_until(lambda: not trouble())


def test_accounts_come_and_go(add, tmp_path, monkeypatch):
    monkeypatch.setattr(account_list, "ROLL_CALL_SECONDS", 0.02)
    add()
    with account_list.served_accounts([], watched=True) as accounts:
        add("work", MaildirPerson(tmp_path / "other"))
        remove_account("home")
        wait_until(lambda: list(accounts) == ["work"])


def test_each_account_has_its_own_mail(person, habits, add, open_client, tmp_path):
    colleague = MaildirPerson(tmp_path / "other")
    give_habits(colleague)
    [mine], [theirs] = deliver(person, usual("Bills", 8, 1)), deliver(colleague, usual("Travel", 9, 1))
    add()
    add("work/ä & ?", colleague)
    client = open_client("home", "work/ä & ?")
    account = "account=work%2F%C3%A4+%26+%3F"
    assert f'href="review?{account}"' in client.first.html
    client.post(f"answer?{account}", mail=client.get(f"review?{account}").values("mail")[0], folder="Travel")
    assert (where(person, mine), where(colleague, theirs)) == (["INBOX"], ["Travel"])
