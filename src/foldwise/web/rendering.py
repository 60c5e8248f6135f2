"""The templates, and the page that says why there is no view."""

from collections.abc import Sequence

import jinja2
from markupsafe import Markup
from starlette.responses import HTMLResponse

from foldwise.web.wording import FILTERS

VIEWS = ("review", "tidy", "history", "folders", "outlook")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("foldwise.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(FILTERS)
TEMPLATES.globals.update(views=VIEWS, current=lambda here: Markup('aria-current="page"' if here else ""))


def refusal_page(problem: str, code: int, root: str, names: Sequence[str] = ()) -> HTMLResponse:
    """`root` is the path that holds static/. It offers to open the accounts in `names`."""
    return HTMLResponse(
        TEMPLATES.get_template("refusal.html").render(problem=problem, root=root, names=names), code
    )
