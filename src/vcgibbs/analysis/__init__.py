"""A user's own data: the one code path of the command line, the library and the pipeline."""
