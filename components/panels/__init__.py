"""The parts of the page. Each panel has its `layout()` and, if it reacts to the user, its `register()`."""
