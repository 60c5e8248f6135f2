"""Invented messages whose kind is beyond doubt."""

from tests.support.mail import raw_message

# Sender, subject and text; {n} tells the messages of one series apart.
ROUTINE = {
    "person": (
        "Ann Lee <ann.lee@{firm}.example>",
        "Lunch on the {n}th?",
        "Hi Bo, I am in town. Shall we meet? Ann",
    ),
    "calendar": (
        "Ann Lee <ann.lee@{firm}.example>",
        "Invitation: Planning {n} @ Tue 10:00",
        "You have been invited to this event. When: Tuesday 10:00. Where: Room 2. Going? Yes, No, Maybe.",
    ),
    "bounce": (
        "mailer-daemon@{firm}.example",
        "Undelivered Mail Returned to Sender",
        "Your message could not be delivered to bo{n}@example.org: 550 5.1.1 user unknown.",
    ),
    "newsletter": (
        "news@{firm}.example",
        "Our newsletter, issue {n}: 20% off this week",
        "This week's stories and offers. Shop the sale now. Read more. View in browser. Unsubscribe.",
    ),
    "list": ("ann.lee@example.org", "[{firm}] Question {n}", "Has anyone here tried this? I am stuck. Ann"),
    "purchase": (
        "orders@{firm}.example",
        "Your order {n} is confirmed",
        "Thank you for your order. Here is your receipt. Item: teapot. Subtotal $20.00, total $22.00.",
    ),
    "parcel": (
        "tracking@{firm}.example",
        "Your parcel {n} is on its way",
        "Your package has shipped and will be delivered tomorrow. Tracking number 4455667788.",
    ),
    "money": (
        "billing@{firm}.example",
        "Your bill {n} is ready",
        "Your monthly statement is available. Amount due: $41.20, by direct debit on the 28th.",
    ),
    "travel": (
        "bookings@{firm}.example",
        "Your flight booking {n} is confirmed",
        "Here is your itinerary. Passenger: Bo Lee. Departure 09:10 from Oslo, arrival 11:00, seat 12A.",
    ),
    "social": (
        "notifications@{firm}.example",
        "Ann Lee and {n} others liked your photo",
        "Ann Lee liked your photo and commented on your post. You have a new follower. View profile.",
    ),
    "notice": (
        "noreply@{firm}.example",
        "Backup job {n} completed",
        "This is an automated notification. The nightly backup of your server finished successfully.",
    ),
}
URGENT = {
    "code": ("Your verification code", "Your verification code is 48{n:04}. It expires in 10 minutes."),
    "link": ("Your sign-in link", "Use this link to sign in to your account. It works once."),
    "password": ("Your password was changed", "The password of your account was changed. Not you? Tell us."),
    "payment": ("Payment declined", "Your payment was declined. Please update your card."),
    "recall": ("Safety recall", "We are recalling a kettle that you bought. Stop using it at once."),
    "secret": ("Leaked secret found", "An API key was exposed in your repository. Revoke it now."),
}


def mail_of_kind(kind, n=1, firm="acme", **headers):
    """Routine mail of any kind but `security`, which is always urgent. Other keywords as in `raw_message`."""
    sender, subject, text = (part.format(n=n, firm=firm) for part in ROUTINE[kind])
    if kind == "list":
        headers = {
            "list_id": f"<{firm}.lists.example>",
            "list_post": f"<mailto:{firm}@lists.example>",
            **headers,
        }
    if kind == "newsletter":
        headers = {"list_unsubscribe": f"<https://{firm}.example/leave>", **headers}
    return raw_message(subject, text, **{"sender": sender, **headers})


def urgent_mail(about="code", n=1, sender="noreply@acme.example", **headers):
    subject, text = URGENT[about]
    return raw_message(subject, text.format(n=n), sender=sender, **headers)
