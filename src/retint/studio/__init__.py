"""The studio: a local server over the library, and its page."""
