from tests.app.scenarios import *  # noqa: F403
