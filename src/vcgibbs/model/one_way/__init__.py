"""The exact posterior of one factor and an intercept, by quadrature on a mesh."""
