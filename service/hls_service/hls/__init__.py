"""The built-in HLS back end: lowering, scheduling, interpreting and area."""
