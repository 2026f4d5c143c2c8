# Build from the top of the repository: docker build -f docker/Dockerfile .
# Debian 13 has OpenSSL 3.5.
FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY linkcheck linkcheck
RUN pip wheel --no-cache-dir --wheel-dir /wheels '.[render]'

FROM python:3.13-slim-trixie AS plain
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir --no-index --find-links /wheels scrapy-linkcheck \
    && useradd --create-home --uid 10001 linkcheck
COPY settings /etc/linkcheck
USER linkcheck
WORKDIR /home/linkcheck
EXPOSE 8080
ENTRYPOINT ["linkcheck"]
CMD ["worker"]

# A worker that can render pages: docker build -f docker/Dockerfile --target render .
# Chromium's sandbox makes namespaces, which Docker's default seccomp profile forbids. Run the container with a profile
# that allows them (--security-opt seccomp=FILE) or, granting far more, with --cap-add SYS_ADMIN.
FROM plain AS render
USER root
RUN --mount=from=build,source=/wheels,target=/wheels \
    apt-get update \
    && apt-get install -y --no-install-recommends chromium chromium-sandbox fonts-dejavu-core \
    && rm -r /var/lib/apt/lists \
    && pip install --no-cache-dir --no-index --find-links /wheels 'scrapy-linkcheck[render]'
USER linkcheck

# The last stage is the one that is built by default.
FROM plain
