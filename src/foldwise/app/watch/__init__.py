"""Keeping accounts sorted."""
