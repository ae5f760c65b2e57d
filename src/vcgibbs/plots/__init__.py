"""One module a figure: tables in, a Figure out."""
