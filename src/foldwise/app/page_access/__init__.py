"""Who may open the page, and where it is. It is kept in files, since commands ask as well as the page."""
