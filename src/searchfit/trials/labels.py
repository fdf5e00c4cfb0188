"""One spelling for each subject, experiment and condition."""

import re
import unicodedata
from collections import defaultdict

import pandas as pd

from searchfit.trials.names import LABELS
from searchfit.trials.problems import Problems, listed

_KEEP_APART = "set `exact_labels: true` in the mapping."


def plain(label: str) -> str:
    """The label without its letter case, its spaces, and the end that makes 7 into 7.0."""
    return re.sub(r"\s+|\.0*$", "", unicodedata.normalize("NFKC", label).casefold())


def unite_labels(table: pd.DataFrame, problems: Problems) -> list[str]:
    """Give the labels in `table` their commonest spelling, and say which were changed."""
    notes = []
    for name in filter(table.__contains__, LABELS):
        spellings = defaultdict(list)
        counts = table[name].value_counts(sort=False)
        for label in counts.sort_values(ascending=False, kind="stable").index:
            spellings[plain(label)].append(label)
        united: dict[str, str] = {}
        for key, (usual, *others) in spellings.items():
            # Case may be all that tells initials, or codes such as Aa and aA, apart.
            if others and key.isalpha() and len(key) <= 2:
                problems.flag(
                    table[name].isin(others).to_numpy(),
                    name,
                    f"differs from the {name} {usual!r} only in letter case or spaces. If they are "
                    f"one, unite them under `values: {name}`. If not, {_KEEP_APART}",
                )
            else:
                united |= dict.fromkeys(others, usual)
        if united:
            table[name] = table[name].replace(united)
            changes = listed([f"{other!r} as {usual!r}" for other, usual in united.items()])
            notes.append(f"Read the {name} {changes}. To keep them apart, {_KEEP_APART}")
    return notes
