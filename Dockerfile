FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml hatch_build.py constraints.txt README.md ./
COPY src src
RUN python -m venv --without-pip /opt/foldwise
RUN python -m pip --python /opt/foldwise/bin/python install --no-cache-dir -c constraints.txt ".[notify]"

FROM python:3.11-slim
COPY --from=build /opt/foldwise /opt/foldwise
RUN install -d -m 0700 -o 1000 -g 1000 /data
# The page stays off until FOLDWISE_PUBLIC_URL is set.
ENV PATH=/opt/foldwise/bin:$PATH HOME=/data FOLDWISE_HOME=/data FOLDWISE_HOST=0.0.0.0 FOLDWISE_PORT=8025
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8025
HEALTHCHECK --interval=1m --timeout=30s CMD ["foldwise", "status", "--check"]
ENTRYPOINT ["foldwise"]
CMD ["watch"]
