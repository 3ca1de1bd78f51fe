"""`hls-gym gcc tune`: makes a GCC build smaller, and no slower."""
