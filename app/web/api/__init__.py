"""The JSON API. Each module has a `router`, whose paths are written out in full."""
