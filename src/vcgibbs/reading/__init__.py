"""From a file, a table in memory or printed summaries to one size and mean a group."""
