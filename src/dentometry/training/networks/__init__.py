"""The architectures: our own, the Bayesian classifier of Lee et al., and Banks' six."""
