"""Exact draws of a variance from its conditional law, alone or coupled, for either engine."""
