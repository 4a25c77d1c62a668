"""The report: an analysis as one HTML file that needs nothing else."""
