"""`python -m hls_gym` is `hls-gym`."""

from hls_gym.cli import main

main(prog_name="hls-gym")
