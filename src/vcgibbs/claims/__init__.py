"""One module a study: its tables in, a verdict on each claim out."""
