"""The web viewer: a read-only JSON API, and the page that draws it."""
