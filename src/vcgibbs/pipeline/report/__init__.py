"""The report: the paper in paper.md, its numbers from the tables, and its appendices."""
