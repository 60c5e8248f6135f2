"""A name by which the person can tell their devices apart."""

# In order, since each browser also claims to be those below it.
BROWSERS = {
    "Edg": "Edge",
    "OPR": "Opera",
    "SamsungBrowser": "Samsung Internet",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "ChromeOS",
    "Macintosh": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}


def device_name(user_agent: str) -> str:
    """
    >>> device_name("Mozilla/5.0 (Linux; Android 10; K) Chrome/131.0 Mobile Safari/537.36")
    'Chrome on Android'
    >>> device_name("curl/8.5")
    'A program'
    """
    browser = next((name for word, name in BROWSERS.items() if word in user_agent), "A program")
    system = next((name for word, name in SYSTEMS.items() if word in user_agent), "")
    return f"{browser} on {system}" if system else browser
