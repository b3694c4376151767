# Needs POSTGRES_PASSWORD and FOLDWISE_API_KEY, in the environment or in .env.
# See docs/operations.md.
name: foldwise

x-foldwise: &foldwise
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    database:
      condition: service_healthy

# The password is not in the URL, where some of its characters would need escaping.
x-database: &database
  FOLDWISE_DATABASE_URL: postgresql://foldwise@database/foldwise
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random value}

# Dask runs any code for anyone who reaches it. So it has a network of its own, with no way in or
# out, and is given no secret. See docs/cluster.md.
x-dask: &dask
  build: .
  init: true
  restart: unless-stopped
  profiles: [dask]
  networks: [dask]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import httpx; httpx.get('http://127.0.0.1:8787/health', trust_env=False).raise_for_status()
    interval: 10s
    start_period: 60s

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foldwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random value}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first sets the database up listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, foldwise]
      interval: 2s
      retries: 30

  api:
    <<: *foldwise
    command: [foldwise, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    environment:
      <<: *database
      FOLDWISE_API_KEY: ${FOLDWISE_API_KEY:?Set it to a long random value}
    ports:
      - ${FOLDWISE_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:8000/health/ready', trust_env=False).raise_for_status()
      interval: 10s
      start_period: 60s

  worker:
    <<: *foldwise
    command: [foldwise, worker]
    environment:
      <<: *database
      FOLDWISE_DASK_SCHEDULER: ${FOLDWISE_DASK_SCHEDULER:-}
    networks: [default, dask]
    volumes:
      - compiled:/var/cache/foldwise
    healthcheck:
      # A worker has no port. It exits if it cannot start, so this asks if it can reach its work.
      test:
        - CMD
        - python
        - -c
        - import os, psycopg; psycopg.connect(os.environ['FOLDWISE_DATABASE_URL']).close()
      interval: 10s
      start_period: 60s

  dask-scheduler:
    <<: *dask
    command:
      [dask, scheduler, --host, dask-scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:8787"]

  dask-worker:
    <<: *dask
    command:
      [dask, worker, "tcp://dask-scheduler:8786", --no-dashboard, --dashboard-address, "127.0.0.1:8787"]
    volumes:
      - compiled:/var/cache/foldwise

networks:
  dask:
    internal: true

volumes:
  compiled:
  database:
