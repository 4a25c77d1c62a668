"""The tables that the dashboard and the report both show: titles, formats and CSV, written once."""
