"""One module a study: settings in, tidy tables out."""
