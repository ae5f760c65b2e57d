"""Gibbs samplers for covariates, slopes and several factors; see docs/method.md.

Read `layout`, `model` and `system` for the state; `directions`, `matrices` and `schedule` for how
steps become a `program`; and `moves`, `chains`, `coupling` and `pairs` for how that is run. The
formulas of `moves` and `sums` serve one chain or eight, by way of `lanes`.
"""
