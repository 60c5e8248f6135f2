"""What is coming and what is overdue, for an account or any source."""
