# Build from the top of the repository: docker build -f docker/Dockerfile .
# BASE may be any Debian image that has Python 3.11 or later with its venv module. Debian 13 has OpenSSL 3.5.
ARG BASE=python:3.13-slim-trixie

# The dependencies come first, so that a change to the source does not install them again.
FROM ${BASE} AS dependencies
ENV PATH=/opt/linkcheck/bin:$PATH
COPY pyproject.toml /opt/linkcheck/
# Twisted's own tests take 20 MB. The official base has no bytecode for the standard library, and our user can't write
# any, so each start would compile it anew.
RUN python3 -m venv /opt/linkcheck \
    && cd /opt/linkcheck \
    && python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
        print(*project["dependencies"], sep="\n", file=open("plain.txt", "w")); \
        print(*project["optional-dependencies"]["render"], sep="\n", file=open("render.txt", "w"))' \
    && pip install --no-cache-dir --requirement plain.txt \
    && find lib/*/site-packages/twisted -name test -prune -exec rm -r {} + \
    && python -m compileall -q -x /test/ "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && useradd --create-home --uid 10001 linkcheck
WORKDIR /home/linkcheck
EXPOSE 8080
ENTRYPOINT ["linkcheck"]
CMD ["worker"]

FROM dependencies AS build
COPY pyproject.toml README.md LICENSE /source/
COPY linkcheck /source/linkcheck
RUN pip install --no-cache-dir --no-deps --no-warn-script-location --root /built /source

# A worker that can render pages: docker build -f docker/Dockerfile --target render .
# Chromium's sandbox makes namespaces, which Docker's default seccomp profile forbids. Run the container with a profile
# that allows clone and unshare (--security-opt seccomp=FILE) or, granting far more, with --cap-add SYS_ADMIN.
FROM dependencies AS render
# Playwright needs libatomic1. The graphics drivers that Chromium depends on take 200 MB, and we run it without a GPU.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        chromium-headless-shell chromium-sandbox fonts-dejavu-core libatomic1 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /usr/lib/*/libLLVM* /usr/lib/*/libz3* /usr/lib/*/libgallium* /usr/lib/*/dri \
        /usr/lib/chromium/libVkLayer* \
    && pip install --no-cache-dir --requirement /opt/linkcheck/render.txt \
    && chromium-headless-shell --version \
    && playwright --version
COPY --from=build /built/opt/linkcheck /opt/linkcheck
COPY settings /etc/linkcheck
USER 10001

# The last stage is the one that is built by default.
FROM dependencies AS plain
COPY --from=build /built/opt/linkcheck /opt/linkcheck
COPY settings /etc/linkcheck
USER 10001
