"""Going through waiting mail and past moves, and putting them right."""
