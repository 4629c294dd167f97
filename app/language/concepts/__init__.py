"""Finds the phrases that recur in reports.

After "Concept Discovery for Pathology Reports using an N-gram Model".
"""
