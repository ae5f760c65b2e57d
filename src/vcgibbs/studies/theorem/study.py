from vcgibbs.studies.declare import Study

STUDY = Study(
    title="The theorem, with its constants",
    position=20,
    method="Rosenthal's theorem leaves its constants to the reader. The manual's pages of proofs "
    "give the sharp law (Theorem D), bounds for given designs (A and B), and a geometric rate in "
    "place of his part (b) (E). Their conditions are checked in interval arithmetic. We also "
    "evaluate each "
    "lemma of the paper's own proof. Where that takes a supremum over starts we search for the "
    "worst one, so those constants are estimates.",
    story=("proved_window",),
)
