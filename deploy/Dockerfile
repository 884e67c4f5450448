# One image for every service. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t meshstream .
FROM python:3.11.13-slim-bookworm AS build
# For platforms on which a dependency has no wheel.
RUN apt-get update && apt-get install -y --no-install-recommends build-essential
RUN python -m venv /opt/meshstream
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/meshstream/bin/pip install -c constraints.txt '.[opensearch]'

FROM python:3.11.13-slim-bookworm
# LightGBM needs libgomp.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home meshstream
COPY --from=build /opt/meshstream /opt/meshstream
# The installation is read-only, so compiled kernels are kept with the data.
ENV PATH=/opt/meshstream/bin:$PATH MESHSTREAM_HOME=/data NUMBA_CACHE_DIR=/data/.numba
USER 10001
WORKDIR /data
ENTRYPOINT ["meshstream"]
CMD ["--help"]
