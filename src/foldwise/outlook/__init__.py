"""One person's arrivals to what is coming and what is overdue."""
