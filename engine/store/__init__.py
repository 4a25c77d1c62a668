"""Saved analyses: SQLite and plain data files in one folder, and the bundle that carries one."""
