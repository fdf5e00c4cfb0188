"""The probability of each detection response, by the method that suits the decision rule."""

import numpy as np

from searchfit.engines.tabulated import caps, largest, nearest, summed
from searchfit.engines.tabulated.items import Items
from searchfit.geometry import Floats
from searchfit.observer.displays import Displays, Integers
from searchfit.observer.evidence import nearness
from searchfit.observer.parts import Observer


class Detection:
    """Response probabilities for one group of detection trials."""

    def __init__(self, displays: Displays, given: Integers) -> None:
        self.responses = np.tile([0, 1], (len(displays.rows), 1))
        self.answer = self.responses == given[:, None]
        self._items = Items(displays)
        self._said_present, self._signs = given.astype(float), 1.0 - 2 * given

    def given(self, observer: Observer) -> Floats:
        return self._said_present + self._signs * self._absent(observer)

    def every(self, observer: Observer) -> Floats:
        absent = self._absent(observer)
        return np.column_stack([absent, 1 - absent])

    def _absent(self, observer: Observer) -> Floats:
        if observer.sums_evidence:
            absent = summed.absent(self._items, observer)
        elif observer.evidence is nearness:
            return nearest.absent(self._items, observer)
        else:
            absent = largest.absent(self._items, observer)
        return caps.refined(absent, self._items, observer)
