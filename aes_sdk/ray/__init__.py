"""Scoring on a Ray cluster. Needs the extra `ray`."""

from aes_sdk.ray.dataset import score_dataset

__all__ = ["score_dataset"]
