"""Database tables and the image store."""
