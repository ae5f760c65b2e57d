"""Bounds on the total variation distance to the posterior, and on the mixing time."""
