from aes_sdk.cli import main

main(prog_name="aes")
