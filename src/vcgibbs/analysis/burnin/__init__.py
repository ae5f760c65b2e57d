"""`burnin`: the iterations that Gibbs samplers need, and what to run."""
