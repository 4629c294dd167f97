"""Chestscribe: drafts chest X-ray reports for a radiologist to edit and sign."""
