"""Judges the outputs of a case of the vendor's benchmark against what its task means."""

import sys

import numpy as np
from cann_bench_tasks import EXACT, TASKS

from opgen.base.arrays import convert
from opgen.hardware import DTYPES
from opgen.verify.accuracy import TOLERANCES, judge, relative_error

WEIGHT_QUANT = "weight_quant_batch_matmul"
# The mean relative errors that a task allows in place of the usual ones.
OWN_RULES = {"group_norm": {"float16": 0.005, "float32": 0.005, "bfloat16": 0.01}}


def _meets_own_rule(task, actual, golden, plain, dtype):
    """Of its ordinary elements, twice as many may miss as in plain float32. The others keep to the usual rule."""
    if task not in OWN_RULES:
        return False
    mean, ordinary = OWN_RULES[task][dtype.name], np.abs(golden) >= TOLERANCES[dtype.name].cancellation
    error, plain_error = (relative_error(values[ordinary], golden[ordinary]) for values in (actual, plain))
    misses, plain_misses = ((each >= 10 * mean).sum() for each in (error, plain_error))
    others = judge(np.where(ordinary, golden, actual), golden, plain, dtype)
    if others.problem or misses > 2 * plain_misses or not error.mean() < mean:
        return False
    print(f"{task}: a case needs the task's own rule: {misses} miss it, and {plain_misses} in NumPy", file=sys.stderr)
    return True


def _rival_problems(y, golden, rival, dtype):
    """A weight of 16 bits is too coarse for the usual rule, so the benchmark counts misses against a rival.

    The rival dequantises in x's dtype, and y may miss twice as often in each class of values. That would excuse a few
    elements that are far off, so we also bound y's largest error by twice the rival's.
    """
    golden = golden.astype(np.float64)
    tolerance, errors = TOLERANCES[dtype.name], [np.abs(values - golden) for values in (y, rival)]
    missed = [relative_error(values, golden) > 10 * tolerance.mean for values in (y, rival)]
    small = np.abs(golden) < tolerance.small
    cancelled = (np.maximum(np.abs(golden), np.abs(y)) < tolerance.cancellation) & ~small
    for kind, members, wrong, least in (
        ("small", small, [error > tolerance.small_error for error in errors], 1),
        ("cancelled", cancelled, missed, 1),
        ("ordinary", ~small & ~cancelled, missed, 0),
    ):
        misses, rival_misses = ((each & members).sum() for each in wrong)
        if misses > 2 * max(rival_misses, least):
            yield f"{misses} {kind} elements of y miss, and {rival_misses} in NumPy"
    if not errors[0].max() <= 2 * errors[1].max():
        yield f"y is off by up to {errors[0].max():.3g}, and NumPy by {errors[1].max():.3g}"


def _probability_problems(y, golden, dtype):
    """The usual rule takes most probabilities for results of cancellation, and excuses a few. None is excused here."""
    tolerance = TOLERANCES[dtype.name]
    if not np.allclose(y, golden, rtol=10 * tolerance.mean, atol=tolerance.small_error):
        yield "a probability in y is wrong"


def _expert_problems(x, finished, experts):
    """Experts whose probabilities round to the same float32 may come in either order, so those are compared."""
    active = np.ones(x.shape[:-1], bool) if finished is None else ~finished
    chosen, count = experts[active], x.shape[-1]
    if (experts[~active] != count).any():
        yield "a finished token has an expert"
    if ((chosen < 0) | (chosen >= count)).any() or (np.diff(np.sort(chosen)) == 0).any():
        yield "a token has an expert twice, or one that does not exist"
        return
    [likelihood] = TASKS["softmax"](x[active].astype(np.float64), -1)
    best = np.sort(likelihood)[:, ::-1][:, : chosen.shape[1]]
    if problem := judge(np.take_along_axis(likelihood, chosen, -1), best, best, DTYPES["float32"]).problem:
        yield f"{problem} among the probabilities of expert_idx"


def problems(task, inputs, attrs, outputs, dtypes):
    """`inputs` is a list, with None for each that is absent."""

    def meaning(real):
        widened = (x.astype(real) if x is not None and x.dtype.kind == "f" else x for x in inputs)
        if task == WEIGHT_QUANT and real is np.float32:
            return TASKS[task](*widened, rounded=lambda values: convert(values, dtypes["y"]).astype(real, copy=False))
        return TASKS[task](*widened, **attrs)

    exact = task in EXACT or (task == "scatter" and attrs["reduce"] not in ("add", "multiply"))
    with np.errstate(all="ignore"):
        golden, plain = [TASKS[task](*inputs, **attrs)] * 2 if exact else map(meaning, (np.float64, np.float32))
    for index, (name, actual) in enumerate(outputs.items()):
        dtype = dtypes[name]
        expected = [convert(values[index], dtype) for values in (golden, plain)]
        if actual.shape != expected[0].shape:
            yield f"{name} has the shape {actual.shape}"
        elif exact:
            if not np.array_equal(actual, expected[0], equal_nan=True):
                yield f"{name} is not exact"
        elif task == WEIGHT_QUANT:
            yield from _rival_problems(actual, *expected, dtype)
        elif name == "expert_idx":
            yield from _expert_problems(*inputs, actual)
        elif dtype.name == "int8" and "quant" in task:
            if np.abs(actual - expected[0].astype(int)).max() > 1:
                yield f"{name} is off by more than one"
        elif (problem := judge(actual, *expected, dtype).problem) and not _meets_own_rule(
            task, actual, *expected, dtype
        ):
            yield f"{problem} in {name}"
        elif task == "moe_gating_top_k_softmax" and name == "y":
            yield from _probability_problems(actual, expected[0], dtype)
