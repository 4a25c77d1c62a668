FROM python:3.11-slim

# Numba keeps the compiled kernels here. It stays writable, since another processor compiles them again.
ENV NUMBA_CACHE_DIR=/var/cache/mixscope PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --create-home mixscope \
    && install --directory --owner mixscope --mode 700 /data "$NUMBA_CACHE_DIR"

WORKDIR /opt/mixscope
COPY pyproject.toml requirements.txt README.md app.py ./
COPY engine engine
COPY components components
COPY assets assets
RUN pip install --no-cache-dir --requirement requirements.txt

USER mixscope
RUN python -c "from mixscope.engine.mixture.warmup import compile_kernels; compile_kernels()"

VOLUME /data
EXPOSE 8050
# The route reads the index and writes to the data folder, and answers 503 if either fails.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["mixscope", "serve", "--host", "0.0.0.0", "--port", "8050", "--data-dir", "/data", "--no-browser"]
# Give --public-url in its place, so that the printed links name the real host.
CMD ["--allow-host", "localhost"]
