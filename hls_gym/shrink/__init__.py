"""`hls-gym shrink`: objects that are smaller than -Oz's, and no slower."""
