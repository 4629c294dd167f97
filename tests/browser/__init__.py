"""A package, so that the browser stops, and frees the event loop, after these tests."""
