"""The knowledge graph and everything that reads report text."""
