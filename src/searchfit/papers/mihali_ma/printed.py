"""Numbers and claims that Mihali & Ma (2020) print. Text keeps the digits as they were printed."""

CONDITIONS = ("perception", "memory")
MODELS = ("optimal", "optimal+noise")

ONE_WAY_DF = {"1": "3, 40", "2": "3, 20"}
ONE_WAY = {
    # experiment, task, condition, measure: F and p of the effect of set size
    ("1", "localization", "perception", "accuracy"): ("137.3", "4.36e-21"),
    ("1", "localization", "memory", "accuracy"): ("146.2", "1.37e-21"),
    ("1", "detection", "perception", "hit_rate"): ("2.66", "0.061"),
    ("1", "detection", "perception", "false_alarm_rate"): ("9.88", "5.26e-5"),
    ("1", "detection", "memory", "hit_rate"): ("3.7", "0.019"),
    ("1", "detection", "memory", "false_alarm_rate"): ("8.62", "1.55e-4"),
    ("1", "localization", "perception", "log_J"): ("46.3", "4.38e-13"),
    ("1", "localization", "memory", "log_J"): ("58.78", "1.02e-14"),
    ("1", "detection", "perception", "log_J"): ("3.56", "0.023"),
    ("1", "detection", "memory", "log_J"): ("4.66", "0.0069"),
    ("1", "joint", "perception", "log_J"): ("13.99", "2.21e-6"),
    ("1", "joint", "memory", "log_J"): ("60.53", "6.31e-15"),
    ("2", "localization", "perception", "log_J"): ("19.82", "3.31e-6"),
    ("2", "localization", "memory", "log_J"): ("108.27", "1.55e-12"),
    ("2", "detection", "perception", "log_J"): ("1.71", "0.19"),
    ("2", "detection", "memory", "log_J"): ("1.03", "0.40"),
    ("2", "joint", "perception", "log_J"): ("10.35", "0.0003"),
    ("2", "joint", "memory", "log_J"): ("60.98", "3.05e-10"),
}

TWO_WAY_DF = {"set_size": "3, 80", "condition": "1, 80", "interaction": "3, 80"}
TWO_WAY = {
    # experiment, task: F and p of each of those effects on log mean precision
    ("1", "detection"): (("7.69", "0.0001"), ("16.7", "0.0001"), ("1.17", "0.32")),
    ("1", "joint"): (("49.8", "2.84e-18"), ("5.35", "0.023"), ("1.22", "0.31")),
    ("2", "localization"): (("82.23", "3.74e-17"), ("16.35", "0.00020"), ("2.71", "0.057")),
    ("2", "detection"): (("2.33", "0.088"), ("6.06", "0.018"), ("0.060", "0.98")),
    ("2", "joint"): (("42.7", "1.49e-12"), ("34.4", "7.32e-7"), ("1.06", "0.38")),
}
MORE_PRECISE = "perception"

TAU_DIFFERS = ("1", "localization")
TAU_SMALLEST_OTHER_P = "0.082"

NOISE_IS_NEEDED = {
    ("1", "detection", "perception"),
    ("2", "detection", "perception"),
    ("2", "joint", "perception"),
    ("2", "joint", "memory"),
}
"""Where the text finds model 2 the better one. Figure A10 itself prints no numbers."""

_NEAREST, _MEAN, _VARIANCE = "min_td", "td_mean", "distractor_variance"
CORRELATED_SET_SIZES = (3, 4, 6, 10, 14)
CORRELATIONS = {
    # Table A1, at those set sizes
    ("uniform", _NEAREST, _MEAN): "0.469 0.336 0.217 0.129 0.095",
    ("uniform", _NEAREST, _VARIANCE): "-0.171 -0.138 -0.082 -0.038 -0.019",
    ("uniform", _MEAN, _VARIANCE): "-0.003 0.001 -0.002 -0.003 -0.001",
    ("von_mises", _NEAREST, _MEAN): "0.605 0.553 0.510 0.484 0.472",
    ("von_mises", _NEAREST, _VARIANCE): "-0.035 0.008 -0.025 0.025 0.020",
    ("von_mises", _MEAN, _VARIANCE): "0.049 0.035 0.023 0.002 0.006",
}

SUBJECTS = {"1": "11", "2": "6"}
ECCENTRICITY_DVA = 5
SPACING_DVA = {"1": "5", "2": "2.6"}
COUNTS = {
    "n_sessions": "4",
    "n_trials_session": "800",
    "n_blocks": "8",
    "n_trials_condition": "800",
    "n_trials_cell": "200",
}
SHARE_PRESENT = "0.5"
BINS, INTERACTIONS_KNOCKED_OUT = "5", "4"
DISPLAYS_IN_RESULTS, DISPLAYS_IN_APPENDIX = "10000", "100000"
LOWER_BOUND, UPPER_BOUND = "1.1", "200"
LOG_LIKELIHOOD_SD = "0.3"
