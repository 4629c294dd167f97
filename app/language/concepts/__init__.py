"""Finds the phrases that recur in a site's reports, by the n-gram model of Yip et al."""
