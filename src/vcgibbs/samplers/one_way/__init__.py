"""The tuned engine for the one-way model: nine numbers of state, however many groups."""
