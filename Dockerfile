FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
# With Dask, so that the one image is also the scheduler and the worker of a cluster.
RUN python -m venv /opt/vicinal \
    && /opt/vicinal/bin/pip install --no-cache-dir --constraint constraints.txt ".[cluster,postgres]"

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home vicinal && install -d -o vicinal -g vicinal /models
COPY --from=build /opt/vicinal /opt/vicinal
ENV PATH=/opt/vicinal/bin:$PATH VICINAL_MODELS=/models
USER 10001
WORKDIR /home/vicinal
VOLUME /models
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["vicinal", "serve", "--host", "0.0.0.0"]
