"""`fit`: the exact posterior, with its text, plot and draws."""
