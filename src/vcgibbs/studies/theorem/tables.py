from vcgibbs.studies.columns import bracket, descriptive, exact, except_in, interval, key, near
from vcgibbs.studies.declare import Table

TABLES = {
    "proved_laws": Table(
        "The constants of the sharp law, Theorem D, for the limit of the grid's data.",
        {
            "J, ratio, start": key(),
            "rho": exact(),
            "amplitude_low, amplitude_high": exact("An enclosure of the start's amplitude Λ"),
            "window": exact(
                "The most iterations, for large K, in which the distance falls from 0.99 to 0.01"
            ),
            "status": exact("proved, or why not"),
        },
    ),
    "fresh_laws": Table(
        "The limits of Theorems C and D beside the measured time, for random variances and priors.",
        {
            "case": key("Which draw of the design, the data and the prior"),
            "K, J, ratio": key(seeded=True),
            "rho": exact(seeded=True),
            "start, epsilon": key(),
            "lower, upper": bracket(),
            "path": exact("The time by Theorem C's whole path", seeded=True),
            "law": exact("Theorem D's explicit form, before it is rounded up", seeded=True),
        },
        seeded="case.notna()",
    ),
    "proved_bounds": Table(
        "Proved ends for the iterations to a distance of 0.01, beside the measured bracket.",
        {
            "K, J": key(),
            "v1, v2": exact(),
            "start": key("dispersed, or R* for the slowest start in the paper's set"),
            "proved_lower, proved_upper": exact("The ends, by Theorem A"),
            "lower, upper": bracket("A 99% bracket; in R*, from the slowest start found"),
            "status": exact("proved, or why an end is missing"),
        },
    ),
    "proved_constants": Table(
        "Constants with which Theorem B holds, from all of R*.",
        {
            "K0, J0": key("The bound holds for all K and J from these on"),
            "v1, v2": exact(),
            "k0, C, c": exact("Its main term is C √K (c / min(J, √K))^(k − k0)"),
        },
        summary=True,
    ),
    "proved_rates": Table(
        "Constants with which Theorem E holds: a geometric rate from every start.",
        {
            "K, J": key(),
            "v1, v2": exact(),
            "gamma, b": exact("The drift: PV ≤ (1 − γ)V, with b added inside R*"),
            "block, factor": exact(
                "The bound from any start falls by this factor in each block of iterations"
            ),
            "status": exact("proved, or why there is no rate"),
        },
    ),
    "theorem_constants": Table(
        "The constants of the paper's proof in each cell, and the time to 0.01 that they ask for.",
        {
            "K, J": key(),
            "v1, v2, paper_scale": exact(),
            # The best of several that are nearly as good; with another, ε1 is another too.
            "k_star": near("Steps to reach the small set", relative=0.5, absolute=1),
            "eps1": near("The chance of doing so", relative=0.5),
            "eps2, eps_*": exact("The overlap from the small set, and its factors"),
            "log10_a, log10_b": near(
                "The logarithms of the chances of starting outside R* and of leaving it",
                relative=0.02,
                absolute=0.1,
            ),
            "a, b": near(
                "Those chances; 0 where they are too small for a double", relative=1, absolute=1e-6
            ),
            "B": near("The theorem's rate constant", relative=0.25),
            "iterations_paper": near("What the paper's sets ask for", relative=0.25),
            "status": exact("Why there is no such number, if there is none"),
            "floor_paper": near("The least value of their bound", relative=0.25, absolute=1e-3),
            # Starts on opposite sides of R* are equally slow.
            "worst_*": descriptive("The slowest start found"),
            "measured_lower, iterations_measured": bracket(
                "The bracket on the mixing time from it"
            ),
            "time_to_0_1, time_to_0_001": near(
                "The upper ends for distances 0.1 and 0.001", relative=0.5, absolute=2
            ),
        },
    ),
    "theorem_summary": Table(
        "The constants that the paper's theorem leaves unstated.",
        {
            "constant": key("Its name"),
            "value": except_in(
                near("Its value", relative=0.25),
                # c1 has a factor exp(A2 K), which turns 2% in A2 into a factor of 10.
                {"basis == 'exact'": exact(), "constant == 'c1'": near(relative=9)},
            ),
            "basis, method": exact("How it was found"),
        },
        summary=True,
    ),
    "coin_flip": Table(
        "The coupling of Lemma 2's proof beside the maximal coupling.",
        {
            "chain, coupling": key("Which chain, coupled how"),
            "k": key(),
            "apart, low, high": interval(
                "The share of pairs still apart, with 99% limits", slack=0.01
            ),
        },
    ),
    "two_steps": Table(
        "The chance of going from R* to the small set in two steps, under the errata's prior.",
        {
            "K, J": key(),
            "eps1": near("A 99% lower limit, at the worst start found", absolute=0.035),
        },
    ),
    "other_priors": Table(
        "The time to 0.01 from the dispersed start, at v1 = v2 = 1 and with N(0, 100) for μ.",
        {
            "K, J": key(),
            "prior": key("IG(2, 1) on both variances, or this law on both standard deviations"),
            "lower, upper": bracket(),
        },
    ),
    "return_times": Table(
        "The time to reach R* from equal effects.",
        {
            "K, J": key(),
            "t": key("The mean of the start"),
            "median, low, high": interval("The median time, with 99% limits", slack=1),
            "censored": near("Chains, of 200, that had not arrived at the cap", absolute=50),
            "printed_order": exact("The order that the paper gives"),
        },
    ),
    "escapes": Table(
        "The chances of a mean beyond the fourth root of k, under the errata's prior.",
        {
            "K, J, k": key(),
            "log10_a": near("Under the posterior", relative=0.02, absolute=0.1),
            "b_low, b_high": interval("Limits on that of a chain, after 50 steps", slack=3e-4),
            "power_of_k": exact("The derived power at which a falls"),
        },
    ),
    "counterexamples": Table(
        "The errata's examples, at v1 = v2 = 1 and a prior of (2, 1, 2, 1, 0, 100).",
        {
            "statement": key("What the example tells against"),
            "K, J": exact(),
            "varied, value": key("The number that is sent to infinity, and its value"),
            "quantity": exact("What is measured"),
            "low, high": except_in(
                near("Its 99% limits", absolute=0.025), {"varied == 'M'": bracket()}
            ),
            "printed": exact("The paper's (K/J) log k + K⁶/J²"),
        },
        summary=True,
    ),
}
