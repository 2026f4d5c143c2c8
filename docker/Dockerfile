# Build from the top of the repository: docker build -f docker/Dockerfile .
# Debian 13 has OpenSSL 3.5.
FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY linkcheck linkcheck
RUN pip wheel --no-cache-dir --wheel-dir /wheels .

FROM python:3.13-slim-trixie
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir --no-index --find-links /wheels scrapy-linkcheck \
    && useradd --create-home --uid 10001 linkcheck
COPY settings /etc/linkcheck
USER linkcheck
WORKDIR /home/linkcheck
EXPOSE 8080
ENTRYPOINT ["linkcheck"]
CMD ["worker"]
