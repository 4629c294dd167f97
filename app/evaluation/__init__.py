"""Data sets and the metrics that score drafts on them."""
