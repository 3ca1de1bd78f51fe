"""The back end that drives a real LegUp 4.0, which the user has installed. docs/legup.md lists its steps."""
