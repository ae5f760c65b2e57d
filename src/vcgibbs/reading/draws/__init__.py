"""Draws from any program in; a model's parameters and effects out."""
