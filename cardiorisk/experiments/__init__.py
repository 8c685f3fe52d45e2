"""Repeating the two papers: a grid of runs, and one report on them."""
