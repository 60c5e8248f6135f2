import logging
import time

from foldwise.app.accounts import create_account, remove_account
from foldwise.app.status import record_trouble
from foldwise.app.watch import one_account
from foldwise.cli.watch import command as watch
from foldwise.durations import HOUR
from tests.support.daemon import foldwise, session, watching
from tests.support.page_mail import deliver, usual
from tests.support.servers import wait_until


def test_the_check_fails_on_trouble_or_a_stale_sync(account):
    create_account("at delivery").close()
    foldwise("status", "--check")
    account.store.state.synced_at = time.time() - 2 * HOUR
    assert "home: Its last good sync was 2.0 hours ago" in foldwise("status", "--check", status=1)
    foldwise("status", "--check", "at delivery")
    foldwise("status")
    foldwise("sort", "home")
    record_trouble(account, "The server is down.")
    foldwise("status", "--check", "--json", status=1)


def test_every_option_of_watch_can_come_from_the_environment(monkeypatch):
    assert all(each.envvar for each in watch.params)
    monkeypatch.setenv("FOLDWISE_ACCOUNTS", "home, my work")
    assert watch.make_context("watch", []).params["names"] == ("home", "my work")


def test_watch_waits_for_an_account_and_serves_its_health_and_page(person, tmp_path):
    settings = {"FOLDWISE_HEALTH_PORT": "0", "FOLDWISE_WEB": "yes"}
    with watching(tmp_path / "log", **settings) as logged, session() as client:
        logged("no account yet")
        monitor, link = logged(r"metrics are at (\S+)")[1], logged(r"page is at (\S+)")[1]
        assert client.get(f"{monitor}/health").json() == {"status": "ok"}
        empty = client.get(link)
        assert "no account yet" in empty.text

        foldwise("add", "home", person.root)
        foldwise("rules", "home", "--sender", "billing@water.example", "--to", "Bills")
        deliver(person, usual("Bills", 20, 1))
        metrics = f"{monitor}/metrics"
        wait_until(lambda: "foldwise_filed_total 1.0" in client.get(metrics).text)
        assert 'foldwise_decisions_total{reason="rule"} 1.0' in client.get(metrics).text
        wait_until(lambda: client.get(empty.url).ok)

        person.root.rename(tmp_path / "away")
        wait_until(lambda: client.get(f"{monitor}/health").status_code == 503)
        assert "foldwise_accounts_in_trouble 1.0" in client.get(metrics).text
        assert "home" not in client.get(metrics).text + client.get(f"{monitor}/health").text
        remove_account("home")
        logged("home: Removed")
        assert client.get(f"{monitor}/health").ok


def test_a_lack_of_memory_is_told_plainly(account, monkeypatch, caplog):
    def fail(*arguments, **options):
        stop.set()
        raise ImportError("Reinstall NumPy") from OSError("libm.so: failed to map segment from shared object")

    stop = one_account.Stop()
    monkeypatch.setattr(one_account, "sort_inbox", fail)
    with caplog.at_level(logging.INFO):
        one_account.Watcher("home", stop).run()
    assert "home: Foldwise ran out of memory" in caplog.text
    assert "out of memory" in account.store.state.trouble
