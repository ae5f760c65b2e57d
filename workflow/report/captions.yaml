# The text of the report: an introduction to each study, and a caption for each figure.

study_scaling: >-
  An iteration reads the K effects through three numbers whose law is known, so it costs the same
  for any K. Each chain runs beside a partner drawn from the exact posterior. The share of pairs
  that have not met bounds the total variation distance from above, and a set learned on other
  chains bounds it from below. The sharper law is log K / (2 log(1/ρ)), where ρ is the rate of the
  paper's recursion.
headline: >-
  Each bar brackets, with 99% confidence, the mixing time of one simulated data set. Over the whole
  grid the times follow the paper's order, the dashed line, to within a small factor. The start
  matters most at the left, where a few iterations are the whole answer. A red ring marks a case
  outside the theorem's conditions, and an arrow one that did not meet by the cap.
residuals: >-
  Residuals of one straight line through all J, against the paper's order and against the sharper
  law. Points of one colour share an offset: the constant term depends on J, and is largest where
  the chain is slowest.
heat_map: >-
  The measured mixing time of the first data set in each cell, beside the time that the noise-free
  recursion predicts. Going up a column multiplies K by many powers of ten and adds only a few
  iterations. The prediction is blank where it has no basis.
distance_curves: >-
  The distance stays near 1 and then falls geometrically. The true curve lies in the shaded band:
  the upper bound comes from meeting times, the lower from sets tested on other chains. For large K
  the prediction runs through the estimates.
cutoff: >-
  Left, the distance curves as measured. Right, the same curves with time counted from k0, where the
  recursion puts the chain one standard deviation from the mode, in units of 1 / log(1/ρ). Nothing
  is fitted, and all fall on one profile.
meeting_times: >-
  The iteration at which a chain meets a partner drawn from the exact posterior. The share still
  apart at k bounds the distance at k. Raising K moves the law to the right and keeps its width.
paper_lower_bound: >-
  The paper's argument for a lower bound: the posterior lies in a small box about the fixed point,
  and the chain has not yet reached it. The bound holds up until k is a good part of log K / log J.
  For small J the box as printed misses much of the posterior; with the wider box the bound is all
  but 1.
witness: >-
  The sampler that stores all K effects and the reduced chain have the same law at every iteration.
  R-hat, on the second half of four chains, passes 1.01 long after the distance is below 0.01: it
  measures how precise a run is, not how far the start has been forgotten.

study_theorem: >-
  The paper leaves its constants to the reader. Here each lemma is evaluated, with the data's
  summaries held fixed and in standard units. Where the proof takes a supremum over starts we search
  for the worst one, so these are estimates and not proofs.
theorem_bound: >-
  Left, the bounds as curves: each falls to a floor, which the chance of leaving the set fixes, and
  then rises. Middle and right, the iterations that each asks for. The paper's sets overshoot the
  measured time about a thousandfold, and tuned sets remove most of that. A missing point is a bound
  that never reaches 0.01. The bounds hold for the worst starts found, which is not a proof.
finite_bounds: >-
  Both sides are exact here. With a fixed set that the chain can leave, the bound turns upward, and
  the one-step form of b makes that much worse. A set that grows with k lets the bound go to zero.
coin_flip: >-
  The coupling of Lemma 2's proof meets only when a coin shows heads. On the Gibbs sampler, with R2
  and the uniform Q, that takes hundreds of iterations, where the maximal coupling needs a handful.
  This gap is most of the theorem's overshoot.
lemma_constants: >-
  The overlap from R2 and the chance of reaching it tend to limits above zero, as the lemmas say,
  and the steps k* needed to get there grow in line with 1 + log K / log J.
flow: >-
  Two projections of the recursion (black, from each square) and of one real chain from each start.
  The slowest paths begin with small r and a distant mean, where the effects cling to μ.
escape: >-
  A level line means decay like exp(−c2 K). The probabilities are far too small to count, so they
  are saddlepoint tails averaged by importance sampling. Where J is so small that the recursion
  leaves R*, b tends to 1 and its line ends.
return_times: >-
  With all effects equal, the between-group variance is stuck near zero, and the way back takes
  about the square root of K iterations, longer from a distant mean. The lemma's order is true and,
  at right, too large by many powers of ten.
distant_means: >-
  The posterior probability a of a mean beyond the fourth root of k ends on a straight line on these
  axes, a power of k. No constants bring it under the printed form for all k. The escape probability
  b, counted after 50 steps from the edge, agrees with a where it can be counted.
regimes: >-
  Left, growth with K for an ordinary case and for three that the theorem leaves out. Right, the
  map: compute u from your data and read off the regime. Close to u = 1 the logarithmic law sets in
  only once K is large. Each cell shows its 99% bracket.
sensitivity: >-
  One quantity changes in each panel. The ratio of the within-group to the between-group spread sets
  the rate at every K. The prior changes the time only while it outweighs the groups.

study_datasets: >-
  The same measurement on published data sets, by the code that the vcgibbs burnin command runs.
datasets: >-
  The burn-in of each data set, from the worst of three starts. A very small prior scale, as in the
  BUGS prior, costs a factor of ten. R-hat, on four spread-out chains, asks for more, and the
  published bound for hundreds of times more. With so few groups the paper's theorem gives no
  number; the margin says why.

study_clt: >-
  Chan and Geyer say when an average over a chain has a normal limit, and what its variance is. Each
  statement is checked where the answer is known exactly, and then used on the Gibbs sampler.
coverage: >-
  The share of independent runs whose 95% interval holds the exact posterior mean; the grey band is
  93% to 97%. A run too short for an error bar counts as a miss. With two or four groups the
  between-group variance has an infinite or barely finite variance, and a run 30 times longer (the
  lower point of each pair) does not mend its error bar.
eigenvalues: >-
  The leading eigenvalue of the sampler's transition operator, which sets how fast a stationary
  chain forgets, against the rate ρ at which the recursion closes in. They are the same number once
  K is well above J. Below that, a term of about 1/K, which the recursion leaves out, takes over.
variance_formulas: >-
  On the four known chains the formulas are exact. On the samplers, (5) is from the spread of whole
  runs, (6) from ArviZ, and (7) and (9) from an estimate of the operator. Formula (7) is missing
  where the chain is not reversible.
harris: >-
  On the variance component posterior every coordinate soon moves, and the mean reaches the exact
  value from each start. In the counterexample the chain runs off along a line on which the density
  does not integrate, and most chains never leave it.
drift: >-
  The expected next value of the drift function, over its present value. Outside the grey set it is
  below 1, and nowhere above the derived bound. The points are evidence on the states tried, not a
  proof.
rejection_atom: >-
  Each operator on finer and finer grids. The Gibbs sampler's eigenvalues stay put and fall
  geometrically. The Metropolis sampler gains one with each grid point, all near its chance of
  rejection, so in the limit it is not compact.
