"""What JAGS runs on a model, and files that start it in the posterior."""
