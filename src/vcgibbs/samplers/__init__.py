"""The Gibbs samplers, their starts and their coupling."""
