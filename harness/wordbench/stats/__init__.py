"""Intervals, paired tests and ranks, from records."""
