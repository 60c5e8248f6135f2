"""Tidying an inbox that has few folders or none."""
