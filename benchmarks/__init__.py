"""Accuracy and speed against the peers. `make scores` and `make bench` run these."""
