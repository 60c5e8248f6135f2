"""An outlook as JSON, the same from the command and from the daemon."""

from datetime import datetime, tzinfo
from typing import Any

from foldwise.outlook.arrival import Arrival
from foldwise.outlook.expected import Expected
from foldwise.outlook.overdue import Overdue
from foldwise.outlook.self_test import Score
from foldwise.outlook.series import Series
from foldwise.outlook.survey import Noticed, Outlook

FORMAT = 1


def as_json(outlook: Outlook) -> dict[str, Any]:
    zone = outlook.zone
    return {
        "format": FORMAT,
        "at": _moment(outlook.at, zone),
        "window_seconds": outlook.window,
        "stale": outlook.stale,
        "expected": [_expected(one) for one in outlook.expected],
        "by_kind": [_expected(one) | {"kind": "kind"} for one in outlook.by_kind],
        "overdue": [_overdue(alert, zone) for alert in outlook.overdue],
        "in_junk": [_noticed(each, zone) for each in outlook.in_junk],
        "taken_for": [_noticed(each, zone) for each in outlook.taken_for],
        "silenced": [
            {**series_json(series), "until": until and _moment(until, zone)}
            for series, until in outlook.silenced.items()
        ],
        "silenced_orders": [
            {**_overdue(alert, zone), "until": until and _moment(until, zone)}
            for alert, until in outlook.silenced_orders.items()
        ],
        "self_test": {
            "folders": _score(outlook.folder_score),
            "series": _score(outlook.series_score),
            "kinds": _score(outlook.kind_score),
        },
    }


def series_json(series: Series) -> dict[str, Any]:
    return {
        "series": series.key,
        "title": series.title,
        "sender": series.last.sender,
        "subject": series.last.subject,
        "messages": len(series.mail),
        "rhythm": series.rhythm and series.rhythm.schedule.name,
        "folder": series.folder or None,
        "mail_kind": series.kind or None,
    }


def _expected(one: Expected) -> dict[str, Any]:
    return {
        "category": one.category,
        "probability": round(one.probability, 4),
        "kind": "series" if one.series else "folder",
        "likely_day": one.likely_day and one.likely_day.isoformat(),
        "basis": one.basis,
        "by_day": {day.isoformat(): round(chance, 4) for day, chance in one.by_day.items()},
        "this_week": round(one.this_week, 4),
        **(series_json(one.series) if one.series else {}),
    }


def _overdue(alert: Overdue, zone: tzinfo | None) -> dict[str, Any]:
    return {
        **series_json(alert.series),
        "code": alert.key,
        "expected_by": alert.expected_by.isoformat(),
        "kind": "follow-up" if alert.after else "rhythm",
        "evidence": alert.evidence,
        "after": alert.after and _message(alert.after, zone),
        "reference": alert.reference or None,
    }


def _noticed(noticed: Noticed, zone: tzinfo | None) -> dict[str, Any]:
    return {**_message(noticed.arrival, zone), "series": noticed.series.key, "evidence": noticed.evidence}


def _message(arrival: Arrival, zone: tzinfo | None) -> dict[str, Any]:
    return {"sender": arrival.sender, "subject": arrival.subject, "arrived": _moment(arrival.arrived, zone)}


def _score(score: Score) -> dict[str, Any]:
    names = ("forecasts", "called", "came", "hit_rate", "brier", "plain_brier")
    return {name: getattr(score, name) for name in names}


def _moment(time: float, zone: tzinfo | None) -> str:
    return datetime.fromtimestamp(time, zone).astimezone(zone).isoformat(timespec="seconds")
