"""HTML pages that need no other file and no network, and the HTML that notebooks show."""
