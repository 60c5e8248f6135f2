"""All accounts' state in one file, and back."""
