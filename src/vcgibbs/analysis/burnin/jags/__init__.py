"""What JAGS runs on a model, and files that make it run the chain that we measured."""
