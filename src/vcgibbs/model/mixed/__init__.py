"""The exact posterior with covariates and several factors; see docs/method.md."""
