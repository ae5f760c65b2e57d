"""`audit`: whether draws are from the exact posterior, and if not, why."""
