"""A user's data and prior, with the posterior and the samplers that suit them."""
