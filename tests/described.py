"""Made-up descriptions of data and a prior, such as every result's text and plot begin with."""

ONE_FACTOR = {
    "data": {"groups": 1200, "observations": 34_567, "dropped": 0},
    "columns": {"group": ["lot"], "response": ["y"], "where": []},
    "some_labels": list("abcdwxyz"),
    "formula": None,
    "factors": None,
    "categories": {},
    "dropped_coefficients": [],
    "parameters": {"between_variance": "between-group variance", "mu": "mean (mu)"},
    "prior": {"between": "sd ~ flat", "mu": "flat"},
    "laws": {"between_variance": "sd ~ flat", "mu": "flat"},
    "default_parts": [],
    "default_laws": [],
    "notes": [],
    "warnings": [],
}


def factor(labels, levels, nested_in=(), crossed_with=()):
    relations = {"nested_in": list(nested_in), "crossed_with": list(crossed_with)}
    return {"levels": levels, "some_labels": list(labels), **relations}


def flat(text):
    """On one line, with single spaces."""
    return " ".join(text.split())
