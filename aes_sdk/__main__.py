"""`python -m aes_sdk` is the `aes` command."""

from aes_sdk.cli import main

main(prog_name="aes")
