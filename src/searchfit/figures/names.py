"""What figures and captions call the things in the tables."""

from collections.abc import Iterable, Sequence

from searchfit.observer.parameters import Parameter

MOST_CURVES = 6
MOST_COLUMNS = 4

VARIABLES = {
    "set_size": "Set size",
    "min_td": "Min T–D difference",
    "td_mean": "T–D mean",
    "distractor_variance": "Distractor variance",
    "response_rank": "Rank of the chosen distractor",
    "target_value": "Target − reference",
    "distractor_value": "Distractors − reference",
}
MEASURES = {
    "accuracy": "Proportion correct",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
    "above_rate": "Proportion “above”",
    "error_rate": "Error rate",
    "median_rt": "Median reaction time (s)",
    "proportion_of_trials": "Proportion of trials",
}
TASKS = {
    "localization": "Localization",
    "detection": "Detection",
    "joint": "Joint fit",
    "categorization": "Categorization",
}


def shown_as(parameter: Parameter) -> str:
    """Parameters that differ only in set size share a panel, under the name of their family."""
    return parameter.family if parameter.set_size and parameter.family else parameter.name


def experiment(label: str) -> str:
    return f"Experiment {label}" if label else ""


def variable(name: str) -> str:
    """As it stands in the middle of a sentence."""
    label = VARIABLES[name]
    return label if name == "td_mean" else label[0].lower() + label[1:]


def conditions(labels: Sequence[str]) -> dict[str, str]:
    """Plain words get a capital; anything else stays as typed, so that no two labels merge."""
    plain = all(label.isascii() and label.isalpha() and label.islower() for label in labels)
    unnamed = "No condition" if len(labels) > 1 else ""
    return {label: (label.capitalize() if plain else label) or unnamed for label in labels}


def drawn_set_sizes(set_sizes: Iterable[int], most: int = MOST_CURVES, task: str = "") -> list[int]:
    """The set sizes that get a curve. A lone target has no distractor to bin by, only its value."""
    least = 1 if task == "categorization" else 2
    return spread(sorted({int(size) for size in set_sizes if size >= least}), most)


def spread(sizes: list[int], most: int = MOST_CURVES) -> list[int]:
    """As many set sizes as can be told apart, from the smallest to the largest."""
    if len(sizes) <= most:
        return sizes
    return [sizes[round(step * (len(sizes) - 1) / (most - 1))] for step in range(most)]


def experiments(labels: Sequence[str]) -> dict[str, str]:
    """Titles for panels. A figure of one experiment names it in its own title."""
    return {label: experiment(label) if len(labels) > 1 else "" for label in labels}
