"""From uploaded bytes to the pictures that the models and the viewer need."""
