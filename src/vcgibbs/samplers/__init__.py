"""The Gibbs samplers. Steps, named samplers and starts are defined here for any model, and the
engines in `one_way` and `general` run them."""
