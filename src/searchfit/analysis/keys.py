"""The columns that say what a row of a result table is about."""

CASE = ["experiment", "task", "condition"]
"""What results over subjects are reported for."""
DATASET = ["experiment", "subject", "condition"]
FIT = [*DATASET, "task", "model"]
