"""Result in, chart out: one chart a file, shared by the dashboard, the lessons and the report."""
