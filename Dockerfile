FROM python:3.14-slim AS build
RUN python -m venv /opt/foldwise
WORKDIR /source
COPY . .
RUN /opt/foldwise/bin/pip install --no-cache-dir --constraint requirements.txt ".[dask]"

FROM python:3.14-slim
# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home foldwise \
    && install -d -o foldwise -g foldwise /data /var/cache/foldwise
COPY --from=build /opt/foldwise /opt/foldwise
ENV PATH=/opt/foldwise/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/var/cache/foldwise \
    FOLDWISE_DATABASE_URL=sqlite:////data/foldwise.db
USER 10001
WORKDIR /data
EXPOSE 8000
# Any address but loopback needs a key, so this refuses to start without FOLDWISE_API_KEY.
CMD ["foldwise", "serve", "--host", "0.0.0.0"]
