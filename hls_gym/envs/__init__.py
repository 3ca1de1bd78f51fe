"""Gymnasium environments: one base class, and a thin subclass for each back end."""
