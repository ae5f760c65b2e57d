"""For a reviewer: the report, and the comparison of one run with another."""
