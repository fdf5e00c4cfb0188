"""Observers for Bhardwaj, van den Berg, Ma & Josić (2016), whose distractors are correlated."""

import numpy as np

import searchfit as sf

# The distractors have a standard deviation of 15°. Rules see angles as doubled radians.
VARIANCE = np.radians(2 * 15) ** 2


def log_odds(x, kappa, correlation, p_present):
    """Of a target's presence. Each distractor is one common draw plus a draw of its own."""
    common, own = correlation * VARIANCE, (1 - correlation) * VARIANCE
    weight = 1 / (own + 1 / kappa)

    # Where the other items lead the observer to expect this one, if it is a distractor too.
    def of_others(values):
        return values.sum(axis=-1, keepdims=True) - values

    doubt = common / (1 + common * of_others(weight))
    expected, variance = doubt * of_others(weight * x), doubt + 1 / weight

    evidence = (np.log(kappa * variance) - kappa * x**2 + (x - expected) ** 2 / variance) / 2
    return np.log(np.exp(evidence).mean(axis=-1) * (p_present / (1 - p_present)))


@sf.rule("detection", bounds={"p_present": (0.02, 0.98)})
def correlated(x, kappa, correlation, p_present):
    """The observer knows the spread of the distractors and their correlation on each trial, treats
    measurement noise as normal, and answers “present” when that is the more probable.
    """
    return log_odds(x, kappa, correlation, p_present)


@sf.rule("detection", bounds={"p_present": (0.02, 0.98)})
def uncorrelated(x, kappa, p_present):
    """The observer knows the spread of the distractors but takes them to be independent, treats
    measurement noise as normal, and answers “present” when that seems the more probable.
    """
    return log_odds(x, kappa, 0, p_present)


@sf.rule("detection", bounds={"p_present": (0.02, 0.98), "assumed": (0, 1)})
def assumed_correlation(x, kappa, assumed, p_present):
    """Distractors are normal, with a standard deviation of 15°, and any two in a display have the
    correlation that the condition names. The observer knows their spread, but takes their
    correlation to be the parameter “assumed”. It treats measurement noise as normal, and answers
    “present” when that seems the more probable, given the prior “p_present”.
    """
    return log_odds(x, kappa, assumed, p_present)
