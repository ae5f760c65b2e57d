"""What an iteration of a pair costs, so that a budget can be kept without reading a clock."""

# In nanoseconds, roughly, on one core.
PLAIN, TAPERED, SCALING, BY_CELLS, STRATUM = 32, 150, 100, 1700, 29
