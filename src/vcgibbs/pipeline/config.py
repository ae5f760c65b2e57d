"""Check the pipeline's config before anything runs."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from vcgibbs.errors import InputError
from vcgibbs.model.data import MAX_OBSERVATIONS
from vcgibbs.model.laws import given_parts, resolve
from vcgibbs.model.prior import Prior, Priors, check_proper, reaches_zero
from vcgibbs.model.simulate import share_groups
from vcgibbs.pipeline.migrations import current_config
from vcgibbs.samplers.one_way.names import one_way_sampler
from vcgibbs.studies.designs.cells import cells_of, data_of


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    """Give numbers the type that the schema asks for: YAML reads 1e18 as text."""
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {str(key): _typed(item, known.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items", {})) for item in value]
    if schema.get("type") == "string" and type(value) is int:
        return str(value)
    if schema.get("type") == "boolean":  # as --config gives it
        return {"true": True, "false": False}.get(str(value).lower(), value)
    if schema.get("type") in ("integer", "number", ["integer", "array"], ["number", "array"]):
        try:
            number = Decimal(str(value))
        except InvalidOperation:
            return value
        if number.is_nan():
            return str(value)
        whole = abs(number) < 10**30 and number == number.to_integral_value()
        return int(number) if whole and "integer" in schema["type"] else float(number)
    return value


@contextmanager
def _naming(keys: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"config {keys}: {error}") from None


def _check_map(cells: dict[str, Any], prior: Priors) -> None:
    for K, design in itertools.product(cells["K"], cells["designs"]):
        J, least = design["J"], min(design["ratios"])
        if 1 + J * least < 1e-6:
            raise InputError(f"with J = {J} a ratio must exceed -1/{J}, and {least:g} does not")
        _check_size(K, J, K * J)
        check_proper(prior, K, K * J, ss_within=1)


def _check_size(K: int, J: object, observations: float) -> None:
    if observations > (1 + 1e-12) * MAX_OBSERVATIONS:
        raise InputError(
            f"K = {K:g} with J = {J} is more than 1e24 observations, past which double precision "
            "cannot resolve the posterior"
        )


def _check_designs(designs: dict[str, Any], seed: int) -> None:
    with _naming("key designs.prior"):
        given_parts(designs["prior"])
    for cell in cells_of(designs["sweeps"], 0, seed):
        with _naming(f"key designs.sweeps, {cell.design} at K = {cell.K:g}"):
            data_of(cell, seed)


def checked(config: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """The config with proper numbers, or an error that names the key at fault."""
    if isinstance(config.get("sampler"), str):
        config = config | {"sampler": [config["sampler"]]}
    config = _typed(current_config(config), schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(config)):
        key = ".".join(part for part in error.absolute_path if isinstance(part, str))
        raise InputError(f"config{key and ' key ' + key}: {error.message}")
    if not isinstance(between := config["data"]["between_variance"], list):
        config["data"]["between_variance"] = [between]
    with _naming("key prior"):
        prior = resolve(config["prior"])
        six_numbers = resolve({name: config["prior"].get(name) for name in Prior._fields})
    for K, J in itertools.product(config["grid"]["K"], config["grid"]["J"]):
        with _naming("keys grid.K and grid.J"):
            counts, sizes = share_groups(K, J)
            observations = float(counts @ sizes)
            _check_size(K, J, observations)
        for each in prior, six_numbers:
            check_proper(each, K, observations, ss_within=1)
    with _naming("keys map.K and map.designs"):
        _check_map(config["map"], prior)
    _check_designs(config["designs"], config["seed"])
    for start in "collapsed", "zeros":
        if start in config["starts"] and reaches_zero(prior.between):
            raise InputError(
                f"config key starts: a chain never moves from {start} under a prior that allows "
                "a between-group variance of 0, as prior.b1 = 0 and most priors on its sd do"
            )
    with _naming("key sampler"):
        config["sampler"] = list(dict.fromkeys(one_way_sampler(x).name for x in config["sampler"]))
    if not any(config["datasets"].values()):
        raise InputError("config key datasets: keep at least one")
    for name, dataset in config["datasets"].items():
        priors = (dataset or {}).get("priors", {})
        for label, keys in priors.items():
            with _naming(f"key datasets.{name}.priors.{label}"):
                given_parts(keys)
        if "default" in priors:
            raise InputError(
                f"config key datasets.{name}.priors: 'default' is the name of the prior that "
                "every data set is also given; choose another"
            )
    return config
