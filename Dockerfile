FROM python:3.11-slim AS build

ENV PIP_NO_CACHE_DIR=1 PATH=/opt/venv/bin:$PATH
WORKDIR /src
COPY constraints.txt .
RUN python -m venv /opt/venv \
    && pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.13.0
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY migrations migrations
RUN pip install --constraint constraints.txt . \
    && WATCHWORD_HOME=/opt/corpora watchword corpora fetch \
    && chmod -R a+rX /opt/corpora

FROM python:3.11-slim

RUN useradd --uid 10001 --create-home watchword && install -d -o watchword -m 700 /data
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/corpora/nltk_data /opt/nltk_data
ENV PATH=/opt/venv/bin:$PATH NLTK_DATA=/opt/nltk_data WATCHWORD_HOME=/data
USER 10001
VOLUME /data
EXPOSE 8000
# Not urllib, which would ask the proxy in `http_proxy`.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
CMD ["watchword", "serve", "--host", "0.0.0.0"]
