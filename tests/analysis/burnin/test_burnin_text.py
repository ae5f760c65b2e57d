"""The words and tables of a burn-in, from a made-up result."""

import pytest
from described import ONE_FACTOR, factor, flat

from vcgibbs.analysis.burnin.tables import DESIGN, PROGRAMS, precision_text, tables_text
from vcgibbs.analysis.burnin.text import burnin_text
from vcgibbs.analysis.text import setting
from vcgibbs.samplers.starts import STARTS


def sampler(lower, upper, left_out=(), **starts):
    rows = {
        x: dict(zip(("lower", "upper", "out_of_work", "predicted"), ends, strict=False))
        for x, ends in starts.items()
    }
    return {
        "lower": lower,
        "burnin": upper,
        "starts": rows,
        "written": "W",
        "left_out": dict(left_out),
    }


ADVICE = {"sampler": "three_block", "written": "y ~ N", "start": "warm", "initial": {"mu": 7}}
ADVICE |= {"discard": 1234, "exact_in_jags": True, "passed_over": {}}
RESULT = ONE_FACTOR | {
    "design": None,
    "samplers": ["two_block", "interweaved", "three_block"],
    "two_block": sampler(30, 45, warm=(3, 45, False), data=(30, 40, False)),
    "interweaved": sampler(4, 6, warm=(4, 6, False)),
    "three_block": sampler(70, 90, warm=(70, 80, False), initial=(70, 90, False)),
    "starts": {"warm": None},
    "asked": [],
    "unaffordable": {},
    "epsilon": 0.025,
    "confidence": 0.99,
    "causes": [],
    "precision": None,
    "recommendation": ADVICE,
    "start_text": {"between_variance": "2.5", "mu": "7"},
    "jags": None,
    "jags_must_adapt": False,
    "jags_run": None,
}
RUN = {"run": "RUN", "audit": "AUDIT", "too_fine": []}
OPENING = "Write the model for three_block: y ~ N. Start at between_variance = 2.5 and mu = 7"
NEEDS = (
    "From the worst start tried, exact samplers need: two_block 30 to 45 (from data); three_block "
    "70 to 90 (from initial)."
)


def paragraphs(all_tables=False, **changes):
    return [flat(x) for x in burnin_text(RESULT | changes, all_tables).split("\n\n")]


def test_the_whole_text_of_a_plain_result():
    assert paragraphs() == [
        f"{OPENING}, and discard 1,234 iterations. With 99% confidence the chain is then within "
        "0.025 of the posterior in total variation. In JAGS, run the files from --write-jags "
        "FOLDER: do not load its glm module.",
        NEEDS,
        flat(setting(RESULT)),
    ]
    assert paragraphs(recommendation=None, asked=["interweaved"])[:2] == [
        "No recommendation can be made: no sampler was seen to arrive from any start.",
        "From the worst start tried, exact samplers need: interweaved 4 to 6 (from warm).",
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"start": "initial"}, "at the values given"),
        ({"start": "data", "initial": None}, "with effects at the group means"),
        ({"start": "mine", "initial": None}, "with mine"),
        ({"initial": dict.fromkeys(range(6))}, "at between_variance = 2.5 and mu = 7"),
        ({"initial": dict.fromkeys(range(7))}, "with the parameters at the posterior's centre"),
    ],
)
def test_the_start_is_spelled_out_if_it_is_a_few_values(changes, said):
    assert f". Start {said}, and discard" in paragraphs(recommendation=ADVICE | changes)[0]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"recommendation": ADVICE | {"exact_in_jags": False}},
            "This is for an exact Gibbs sampler, which JAGS would not run here.",
        ),
        (
            {"design": {"sizes": [4], "icc": 0.5}, "prior": {"a": 1, "b": "sd ~ half-t(3, 2)"}},
            "In JAGS every step must be conjugate, so a half-t needs an auxiliary variable.",
        ),
        (
            {"prior": {"between": "sd ~ half-cauchy(2)"}},
            "In JAGS, run the files from --write-jags FOLDER: a half-t needs an "
            "auxiliary variable.",
        ),
        (
            {"jags_run": RUN},
            "The number is for the files just written. "
            "Run JAGS, and then audit its draws: RUN AUDIT",
        ),
    ],
)
def test_the_advice_says_where_its_number_holds(changes, said):
    assert paragraphs(**changes)[0].partition("in total variation. ")[2] == said


def test_slice_steps_get_no_number_and_a_narrow_posterior_a_warning():
    slices = f"{OPENING}. Under this prior JAGS takes slice steps, so we can promise no number "
    slices += "to discard."
    assert paragraphs(jags_must_adapt=True)[0] == (
        f"{slices} Files from --write-jags FOLDER adapt first; then audit the draws."
    )
    assert paragraphs(jags_must_adapt=True, jags_run=RUN | {"too_fine": ["mu", "x"]})[0] == (
        f"{slices} The files just written adapt first; then audit the draws. Run JAGS, and then "
        "audit its draws: RUN AUDIT JAGS writes six digits, too few for mu and x; for an audit, "
        "first subtract a round number from the response and the covariates."
    )


@pytest.mark.parametrize(("short", "option"), [(True, "--effort"), (False, "--max-iterations")])
def test_more_effort_is_advised_only_if_it_would_give_every_upper_end(short, option):
    starts = {"warm": (3, 9, False), "data": (80, None, True), "zeros": (80, None, short)}
    said = paragraphs(two_block=sampler(80, None, **starts))[1]
    assert f"two_block 80 or more (from data; for an upper end raise {option}); three" in said


def test_advice_from_a_narrowed_choice_says_so():
    caveat = " The advice is the best of those asked for; others may need far fewer."
    assert paragraphs(starts={"data": None})[1] == NEEDS + caveat
    assert paragraphs(asked=["two_block", "three_block"])[1] == NEEDS + caveat


def test_a_long_text_loses_first_the_full_setting_and_then_its_last_causes():
    def text(lines, all_tables=False):
        """Each cause has a line to itself, and all else takes 16 lines, or 11 in brief."""
        causes = [f"{i:x<87}." for i in range(lines)]
        found = burnin_text(RESULT | {"causes": causes}, all_tables)
        shown = [cause for cause in causes if cause in found]
        assert "Why two_block is slow:" in found and shown == causes[: len(shown)]
        return len(found.splitlines()), len(shown), "\nPrior:" in found, "--all has more." in found

    assert text(9) == (25, 9, True, False)
    assert text(10) == (21, 10, False, False)
    assert text(14) == (25, 14, False, False)
    assert text(15) == (25, 13, False, True)
    assert text(15, all_tables=True)[1:] == (15, True, False)
    crowded = paragraphs(causes=["One."], warnings=["x"] * 30)
    assert crowded[2] == "Why two_block is slow: --all has more."
    assert "slow:" not in " ".join(paragraphs(warnings=["x"] * 30))


def test_the_brief_setting_keeps_gaps_crossings_notes_and_warnings():
    factors = {"a": factor("pq", 2, "", "b"), "b": factor("pq", 2, "", "a"), "c": factor("pq", 2)}
    data = RESULT["data"] | {"dropped": 1200}
    brief = paragraphs(factors=factors, data=data, notes=["Noted."], warnings=["Mind."] * 2)[-1]
    assert brief == (
        "y by lot: 34,567 observations. Priors: between sd ~ flat; mu ~ flat. Left out for a "
        "missing value: 1,200. a and b are read as crossed. Noted. Warning: Mind. Warning: Mind."
    )


def rows(table):
    return [flat(line) for line in table.splitlines() if "--" not in line]


def test_the_tables_have_every_sampler_and_start():
    worst, starts, notes, programs = tables_text(RESULT)
    assert rows(worst) == [
        "sampler the model as written from the worst start",
        *("two_block W 30 to 45", "interweaved W 4 to 6", "three_block W 70 to 90"),
    ]
    assert rows(starts) == [
        "start two_block interweaved three_block",
        *("warm 3 to 45 4 to 6 70 to 80", "data 30 to 40 - -", "initial - - 70 to 90"),
    ]
    explained = f"warm: {STARTS['warm']}. data: {STARTS['data']}. initial: the values given."
    assert (flat(notes), flat(programs)) == (explained, PROGRAMS)
    assert paragraphs(all_tables=True)[3:] == list(map(flat, tables_text(RESULT)))


def test_the_tables_explain_predictions_missing_ends_and_starts_left_out():
    everywhere = {"prior": "P", "usual": "P"}
    result = RESULT | {"samplers": ["a", "b"], "design": {"icc": 0.5}}
    result["a"] = sampler(5, None, everywhere, warm=(5, None, True, 1700))
    result["b"] = sampler(2, 3, everywhere | {"zeros": "Z"}, warm=(2, 3, False, None))
    _, starts, notes, programs = tables_text(result)
    assert rows(starts)[1] == "warm 5 or more [1,700] 2 to 3"
    assert notes.splitlines()[1:] == [
        "In brackets, the closed-form prediction: an approximation for many groups.",
        "Some upper ends are missing because the work ran out; --effort gives more.",
        "Left out: prior and usual, as P.",
        "Left out for b: zeros, as Z.",
    ]
    assert flat(programs) == f"{PROGRAMS} {DESIGN}"


def test_the_draws_to_keep_come_before_the_setting_with_each_note_once():
    keys = "for_ess", "for_se", "recommended", "note"
    needs = {"x": (1200, None, 7000, None), "y": (3, 40, None, "so"), "z": (*[None] * 3, "so")}
    changes = {"precision": {x: dict(zip(keys, v, strict=True)) for x, v in needs.items()}}
    changes["parameters"] = {name: name.upper() for name in needs}
    heading, table, note = parts = precision_text(RESULT | changes)
    assert heading.startswith("Draws of two_block to keep after burn-in")
    assert rows(table) == [
        "average of for the ESS for the s.e. for an error bar",
        *("X 1,200 - 7,000", "Y 3 40 -", "Z - - -"),
    ]
    assert note == "For the Y and the Z, so."
    assert paragraphs(**changes)[1:] == [NEEDS, *map(flat, parts), flat(setting(RESULT))]
