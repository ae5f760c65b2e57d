"""Random formulas give the matrices of real lme4, for old rows and new. It needs Rscript."""

import random
import subprocess

import numpy as np
import pandas as pd
import pytest

from vcgibbs.errors import InputError
from vcgibbs.formulas.design import make_design, read_for, read_table
from vcgibbs.formulas.parse import parse
from vcgibbs.formulas.predictors import matrix, offset

FORMULAS = 1000
PLAIN = ["x", "z", "a", "b", "flag", "factor(w)", "twice"]
OTHERS = [
    *(
        "log(x)",
        "scale(z)",
        "scale(log(x),scale=F)",
        "scale(x, center=FALSE)",
        "scale(z,center=1,scale=2)",
    ),
    *("poly(x,3)", "poly(x, degree=2, raw=TRUE)", "poly(log(x), 1)", "I(x>2.5)", "(z <= 0)"),
    *("I(-z^2/x*1e5)", "I(2^-x**2)", "I(x-mean(x))", "I(z/sd(z, na.rm=TRUE))", "I(w%%2+w%/%3)"),
    *("as.factor(n)", "as.character(n)", "relevel(factor(a), ref='r')", "factor(round(x))"),
    *("factor(b, levels=c('t','s'))", "I(a=='q')", "I(b%in%c('s','v'))", "I(w%in%c(1,3))"),
    *("I(!flag&x<3)", "as.numeric(flag)", "I(flag-0.5)", "ifelse(z>0,sqrt(abs(z)),-1)"),
    *("pmax(z,0)", "log(x,3)", "log1p(x)", "sin(2*pi*x/7)", "as.Date(day)", "plogis(z)"),
    "I(x-median(x)+max(w)-min(w))",
]
RESPONSES = ["y", "y", "log(y + 10)", "y - x", "scale(y)", "I(y/x)"]
# For each formula: X's names, and then a line for y, each column, and each column of the new rows.
IN_R = """
suppressMessages(library(lme4))
rows <- read.csv("rows.csv")
new <- read.csv("new.csv")
rules <- lmerControl(check.rankX = "silent.drop.cols", check.scaleX = "ignore")
say <- function(x) cat(sprintf("%.15g", x), "\n")
for (text in readLines("formulas.txt")) {
  found <- lFormula(as.formula(text), rows, control = rules)
  x <- found$X
  cat(colnames(x), sep = "\t")
  cat("\n")
  added <- model.offset(found$fr)
  say(model.response(found$fr) - if (is.null(added)) 0 else added)
  for (j in seq_len(ncol(x))) say(x[, j])
  fixed <- terms(nobars(as.formula(text)))
  attr(fixed, "predvars") <- attr(terms(found$fr), "predvars.fixed")
  ahead <- model.matrix(fixed, model.frame(fixed, new))
  for (name in colnames(x)) say(ahead[, name])
  cat("end\n")
}
"""


def table(rng, rows):
    frame = pd.DataFrame(
        {
            "g": rng.integers(0, 9, rows),
            "y": rng.normal(size=rows),
            "x": rng.uniform(0.6, 4.4, rows).round(1),
            "z": rng.normal(size=rows),
            "a": rng.choice(list("pqr"), rows),
            "b": rng.choice(list("st"), rows),
            "flag": rng.choice(["TRUE", "FALSE"], rows),
            "w": rng.integers(1, 4, rows),
            "n": rng.choice([2, 10], rows),
            "day": rng.choice(["2023-01-31", "2023-03-04", "2024-02-29"], rows),
        }
    )
    frame.loc[frame.a == "r", "b"] = "s"  # an empty cell
    return frame.assign(twice=3 - 2 * frame.x)


def terms(choose, depth):
    if not depth:
        return choose.choice(PLAIN if choose.random() < 0.7 else OTHERS)
    left, right = terms(choose, depth - 1), terms(choose, choose.randrange(depth))
    sign = choose.choice(["+", "+", "+", "*", "*", ":", "/", "-", "%in%", "^"])
    text = f"({left} + {right})^{choose.choice('23')}" if sign == "^" else f"{left} {sign} {right}"
    return f"({text})" if choose.random() < 0.6 else text


def formula(choose):
    start = choose.choice(["", "", "", "0 + ", "-1 + ", "1 + "])
    end = choose.choice(["", "", "", "", " - 1", " + offset(log(x))"])
    fixed = terms(choose, choose.randint(1, 3))
    return f"{choose.choice(RESPONSES)} ~ {start}{fixed} + (1|g){end}"


def r_name(parts):
    return ":".join(part.written + (part.level or "") for part in parts) or "(Intercept)"


def test_random_formulas_give_lme4s_columns_names_and_response(tmp_path):
    rng, choose, path = np.random.default_rng(31), random.Random(31), tmp_path / "rows.csv"
    rows, new = table(rng, 300), table(rng, 40)
    rows.loc[::11, "y"], rows.loc[::17, "z"], rows.loc[::23, "a"] = None, None, None
    rows.to_csv(path, index=False, na_rep="NA")
    new.to_csv(tmp_path / "new.csv", index=False)
    ours = {}
    for text in (formula(choose) for _ in range(FORMULAS)):
        try:
            model = parse(text)
            ours[text] = make_design(model, read_table(model, path, na_label="drop"))
        except InputError as error:
            causes = "no fixed term", "term on each side", "limit", "0 in every row", "same name"
            assert any(cause in str(error) for cause in causes), text
    assert len(ours) > 0.9 * FORMULAS
    assert sum(bool(predictors.dropped) for _, predictors in ours.values()) > 0.1 * FORMULAS
    (tmp_path / "formulas.txt").write_text("\n".join(ours) + "\n")
    (tmp_path / "matrices.R").write_text(IN_R)
    said = subprocess.run(["Rscript", "matrices.R"], cwd=tmp_path, capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    blocks, wrong = said.stdout.split("end\n")[:-1], []
    for (text, (design, predictors)), block in zip(ours.items(), blocks, strict=True):
        header, *lines = block.splitlines()
        y, *columns = (np.array(line.split(), float) for line in lines)
        names = list(map(r_name, predictors.coding.columns.values()))
        if names != header.split("\t"):
            wrong.append((text, set(names) ^ set(header.split("\t"))))
            continue
        needed = [*predictors.values.values(), *predictors.offsets.values()]
        ahead = read_for(needed, ["g"], tmp_path / "new.csv")
        assert design.origin + design.y == pytest.approx(y), text
        assert np.allclose(design.x.T, columns[: len(names)], atol=1e-10), text
        # R keeps what scale and poly have learnt, but takes a mean afresh from the new rows.
        if not any(word in text for word in ("mean(", "sd(", "median(")):
            assert np.allclose(matrix(predictors, ahead).T, columns[len(names) :], atol=1e-10), text
        assert offset(predictors, ahead) == pytest.approx(np.log(new.x) * ("offset" in text))
    assert not wrong, "\n".join(map(str, wrong))
