"""The compiled inner loops. They allocate nothing and release the GIL."""
