"""Files as Markdown, JSON or code, with the place of each line. One module a format, listed in `registry`."""
