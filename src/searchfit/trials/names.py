"""The names of the trial table's columns, and of those that files may have in their place."""

import re

TASKS = ("detection", "localization", "categorization")
DISTRACTORS = ("independent", "known", "shared")
LABELS = ("subject", "experiment", "condition")
SCALES = ("circular", "linear", "log")
VALUES = ("target_deg", "distractor_deg", "reference_deg")
"""The columns, besides the items, that hold values of the feature."""
KAPPAS = ("distractor_kappa", "target_kappa")
_OF_THE_DESIGN = ("set_size", "distractors", *VALUES, *KAPPAS, "deadline_s")
PLAIN = (*LABELS, "task", "session", "block", *_OF_THE_DESIGN)
ANSWER = ("response", "correct", "rt_s")
PRESENCE = ("target_present", "target_location")
COLUMNS = (*PLAIN, "stimuli", *PRESENCE, *ANSWER)
NUMBERED = re.compile(r"stim_(\d+)_deg|option_(\d+)")
# Columns that searchfit itself writes, and so recognises, but that no mapping need name.
TOLD = "told_from_trials"
RANGE = ("feature_min", "feature_max")
MARKS = ("simulated", "period_deg", "feature_scale", *RANGE, TOLD)

# While a file is read, these stand before the names of columns that are not the trial table's.
KEPT, FILTER, TWIN = "kept ", "where ", "twin "
