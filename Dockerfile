FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/playhall \
    && /opt/playhall/bin/pip install --no-cache-dir --constraint constraints.txt '.[cluster]'

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home playhall && install -d -o playhall /data
COPY --from=build /opt/playhall /opt/playhall
ENV PATH=/opt/playhall/bin:$PATH PLAYHALL_HOST=0.0.0.0 PLAYHALL_PORT=8000
USER 10001
# The default store is playhall.db in the working directory.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PLAYHALL_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["playhall"]
CMD ["serve"]
