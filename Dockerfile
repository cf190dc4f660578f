FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY parsers parsers
COPY matcher matcher
COPY lore_why lore_why
RUN python -m venv /opt/lore && /opt/lore/bin/pip install --no-cache-dir .

FROM python:3.12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/lore /opt/lore
# The host's user has no account in the image, and so no home.
ENV PATH=/opt/lore/bin:$PATH HOME=/tmp
USER 1000:1000
WORKDIR /repo
EXPOSE 8765
ENTRYPOINT ["lore", "mcp", "--http", "--host", "0.0.0.0"]
