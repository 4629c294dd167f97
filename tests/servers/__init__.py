"""Real servers for tests, each on free loopback ports. `.ci/install-services` installs them."""
