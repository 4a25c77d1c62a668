"""Background work on saved analyses: a durable queue, run on threads or a Dask cluster."""
