"""The constants of the analyses. Planning a build and writing its text need no more of them."""

STATISTICS = {
    "min_td": "min_td_deg",
    "td_mean": "td_mean_deg",
    "distractor_variance": "distractor_variance",
}
"""Each statistic's name in result tables, and its column in `trial_statistics`."""
SMALLEST_VARIED_SET = 3
"""Below this set size a lone distractor is its own mean and has no variance."""

BINS = 6
RESAMPLES = 100_000

ONE_WAY, TWO_WAY = "set_size", "set_size x condition"
MIXED = "set_size x group"
"""Like `TWO_WAY`, where each subject took part in one condition only."""
BY_PRESENCE = "set_size x presence"
PRESENCE = {1: "present", 0: "absent"}

MARGIN = 10.0
"""A summed difference in AIC or BIC that leaves the worse model with next to no support."""
POWER = 0.8
BLIND, SWAPPING = "optimal", "optimal+swap"
FEWEST_SET_SIZES = 3
"""Two set sizes above 1 give a trend, which a third can fall short of."""

TIME_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
FEWEST_FOR_QUANTILES = 5
PREDICTED_TRIALS = 10_000
"""A fit of times answers its displays again and again until it has predicted at least this many."""

FEWEST_TRIALS = 32
"""Twice the coefficients of the largest regression; with fewer, even random responses separate."""

ALIKE = "The distractors of a display are all alike."
CATEGORIES = "In categorization, the target’s own value decides how hard a trial is."
"""The reasons for which a design has no use for the three statistics of the distractors."""

SHORTEST_S = 0.2
"""By default, faster answers are anticipations, unless half the median time is less still."""
LONGEST_IN_MEDIANS = 10
"""By default, slower answers are lapses. A fixed time would flatten the slopes of long searches."""
NEAR_DEADLINE, PRESSED_SHARE = 0.9, 0.02
"""Where this share of times lies past this part of the deadline, about as many were cut off."""
QUANTILES = (10, 30, 50, 70, 90)
"""Of response times, in percent."""
