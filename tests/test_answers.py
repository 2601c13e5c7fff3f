import dataclasses
import math

import jax.numpy as jnp
import mlx.core as mx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch

from perfnb import Env, Variant, compare

VALUES = np.random.default_rng(0).normal(size=100)


@dataclasses.dataclass
class Fit:
    weights: object


def cycle():
    items = [1]
    items.append(items)
    return items


def doubling():
    items = [1]
    for _ in range(60):
        items = [items, items]
    return items


def outcome(expected, got, **options):
    result = compare({"a": lambda: expected, "b": lambda: got}, budget=1e-6, **options)
    return result, [each.message for each in result.diagnostics if each.kind == "outputs-differ"]


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (VALUES, VALUES.tolist()),
        (VALUES, jnp.asarray(VALUES)),
        (VALUES, mx.array(VALUES)),
        (VALUES, torch.tensor(VALUES, requires_grad=True)),
        (VALUES, torch.tensor(VALUES).bfloat16()),
        (VALUES, mx.array(VALUES).astype(mx.bfloat16)),
        (VALUES, pd.Series(VALUES)),
        (np.array([0, 1.0]), np.array([1e-17, 1.0])),
        (0.1 + 0.2, 0.3),
        (math.nan, float("nan")),
        (np.array([math.inf, math.nan]), np.array([math.inf, math.nan])),
        ((1, "a"), [1, "a"]),
        ({"w": Fit(VALUES)}, {"w": Fit(jnp.asarray(VALUES))}),
        ([1, 2], iter([1, 2])),
        ([[1], [2, 3]], [np.array([1]), np.array([2, 3])]),
        (["a", "b"], np.array(["a", "b"])),
        (10**30, 10**30),
        (len, abs),
        (cycle(), cycle()),
        (doubling(), doubling()),
        (range(10**12), range(10**12)),
        (pd.DataFrame({"a": ["x", None]}), pd.DataFrame({"a": ["x", None]})),
        (pd.Series([1, None], dtype="Int64"), pd.Series([1, None], dtype="Int64")),
        (scipy.sparse.eye(3).tocsc(), scipy.sparse.eye(3).tocoo()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_same_answer_in_another_form_matches(expected, got):
    assert outcome(expected, got)[1] == []


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (VALUES, VALUES * (1 + 1e-6), "of 100 elements"),
        (VALUES * 1e-12, VALUES * 2e-12, "of 100 elements"),
        (VALUES, jnp.asarray(VALUES) * 1.01, "of 100 elements"),
        (np.array([1e9, 1, 1]), np.array([1e9, 1, 2]), "1 of 3"),
        ((1e9, np.ones(2)), (1e9, np.ones(2) * 1.001), "output[1]"),
        (VALUES, VALUES[:, None], "shape"),
        (np.ones(1), [[1.0]], "shape"),
        (10**12, 10**12 + 1, "not 1000000000000"),
        (1.0, math.nan, "nan"),
        (VALUES, None, "None"),
        ({"a": 1}, {"b": 1}, "other keys"),
        (Fit([1, 2]), Fit([1, 3]), "['weights']"),
        ([1, "a"], ["1", "a"], "output[0]"),
        ([1, 2], iter([1]), "shape"),
        (pd.DataFrame({"a": [1, 2]}), pd.DataFrame({"a": [2, 1]}), "['a']"),
    ],
)
def test_a_mismatch_is_in_the_headline_and_located(expected, got, words):
    result, (message,) = outcome(expected, got)
    assert str(result).startswith('Outputs differ for "b".')
    assert words in message


@pytest.mark.parametrize("options", [{"check": False}, {"rtol": 0.2}, {"atol": 0.2}])
def test_the_check_can_be_widened_or_turned_off(options):
    assert outcome(1.0, 1.1, **options)[1] == []


def test_variants_that_share_an_output_buffer_are_still_compared():
    buffer = np.zeros(3)
    result = compare({"a": lambda: np.add(1, 0, out=buffer), "b": lambda: np.add(2, 0, out=buffer)})
    assert result["b"].outputs_differ


@pytest.mark.parametrize("env", [None, Env()], ids=["here", "in other processes"])
def test_random_answers_are_not_blamed_on_the_other_variant(env):
    result = compare({name: Variant(lambda: np.random.rand(9), env=env) for name in "ab"}, budget=0.01)
    (message,) = [each.message for each in result.diagnostics if each.kind == "outputs-differ"]
    assert message.startswith('"b" cannot be checked, because "a" gives another answer each time. Seed')
