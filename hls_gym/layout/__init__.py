"""`hls-gym layout`: places a program's code by a profile, so that it misses the instruction cache less."""
