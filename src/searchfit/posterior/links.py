"""Between natural units and the scales on which subjects vary normally."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from searchfit.geometry import Floats
from searchfit.observer.effects import on_link_scale
from searchfit.observer.parameters import Bounds, Parameter, Range
from searchfit.trials.problems import Mask

# Of a logarithm or logit, so that nothing overflows.
_WIDEST = 300.0


class Links:
    """For arrays whose last axis runs over these parameters."""

    def __init__(
        self, parameters: Sequence[Parameter], limits: Mapping[str, Range], bounds: Bounds
    ) -> None:
        """Priors do the work of a fit's default bounds, so only `bounds` and `limits` hold."""
        ends = np.empty((len(parameters), 2))
        for at, each in enumerate(parameters):
            widest = limits.get(each.name, each.limits)
            given = bounds.get(each.name, bounds.get(each.family or "", widest))
            ends[at] = [on_link_scale(each, end) for end in np.clip(given, *widest)]
        self._log = np.array([each.link == "log" for each in parameters])
        self._logit = np.array([each.link == "logit" for each in parameters])
        self._least, self._most = np.array([each.limits for each in parameters], float).T
        widths = np.where(self._log | self._logit, _WIDEST, np.inf)
        self.low, self.high = np.fmax(ends[:, 0], -widths), np.fmin(ends[:, 1], widths)
        """The bounds on the link scales."""

    def natural(self, values: Floats) -> Floats:
        others = np.where(self._logit, expit(values), values)
        unbounded = np.where(self._log, np.exp(np.minimum(values, _WIDEST)), others)
        return np.minimum(np.maximum(unbounded, self._least), self._most)

    def allows(self, values: Floats) -> Mask:
        return np.asarray(((self.low <= values) & (values <= self.high)).all(axis=-1))

    def inside(self, values: Floats) -> Floats:
        """The nearest values that are clear of the bounds."""
        margin = np.minimum((self.high - self.low) / 10, 0.01)
        return np.clip(values, self.low + margin, self.high - margin)
