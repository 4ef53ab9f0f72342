"""Trains the concern screen that ships with the SDK: `python -m aes_trainer.concerns`."""
