"""Does the law survive a second factor, a covariate or a random slope?"""
