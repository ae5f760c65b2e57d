from vcgibbs.studies.declare import Study

STUDY = Study(
    title="The theorem, with its constants",
    position=20,
    method="The conditions and constants of our Theorems A, B, D and E are checked in interval "
    "arithmetic. We also evaluate each lemma of Rosenthal's own proof. Where that takes a supremum "
    "over starts we search for the worst one, so those constants are estimates.",
)
