"""Where a localization response lands, given the item that was chosen."""

import numpy as np

from searchfit.geometry import Floats
from searchfit.observer.displays import Displays
from searchfit.observer.parts import Observer


def slip_probabilities(observer: Observer, ring: int) -> Floats:
    """Chosen slot × the slot that the response would slip to, both from 0.

    On a full ring the response slips towards higher or lower slots at the two rates, and each
    further slot is `swap_reach` times as likely as the last. The rates shrink with the filled share
    of the ring to the power `swap_growth`. A slip to a slot that is not on offer does not happen.
    """
    steps = np.arange(1, max((ring - 1) // 2, 1) + 1)
    spread = float(observer.swap_reach) ** (steps - 1)
    spread *= (observer.set_size / ring) ** observer.swap_growth / spread.sum()
    by_shift = np.zeros(ring)
    for rate, direction in zip(observer.swap_rates, (1, -1), strict=True):
        by_shift[direction * steps % ring] += rate * spread
    # Negative shifts index from the end, which is the way round the ring.
    return by_shift[np.arange(ring) - np.arange(ring)[:, None]]


def after_slips(chosen: Floats, observer: Observer, displays: Displays) -> Floats:
    """Trials × items: the chance that each is reported, from the chance that each is chosen."""
    slips, offered = slip_probabilities(observer, displays.ring_size), displays.offered
    on_ring = np.zeros(offered.shape)
    on_ring[offered] = chosen.ravel()
    reported = on_ring @ slips + on_ring * (1 - offered @ slips.T)
    return reported[offered].reshape(chosen.shape)
