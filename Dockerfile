# For translating and serving model folders. docs/server.md has the commands.
FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md /manyways/
COPY docker /manyways/docker
COPY src /manyways/src
RUN python /manyways/docker/install.py --no-cache-dir

USER 65534
EXPOSE 5000
ENTRYPOINT ["manyways"]
CMD ["serve", "/model", "--host", "0.0.0.0"]
