"""The command line. It imports the library late, so that --help is instant."""
