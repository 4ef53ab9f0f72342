"""Groups windows of like length, so that a padded batch wastes little."""

from collections.abc import Sequence


def length_buckets(
    lengths: Sequence[int], most_tokens: int, most_padding: float
) -> list[list[int]]:
    """Positions, shortest first. `most_padding` is a share of a bucket's padded size."""
    buckets: list[list[int]] = []
    filled = 0
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(buckets[-1]) + 1) * lengths[at] if buckets else 0
        padding = padded - filled - lengths[at]
        if not buckets or padded > most_tokens or padding > most_padding * padded:
            buckets.append([])
            filled = 0
        buckets[-1].append(at)
        filled += lengths[at]
    return buckets
