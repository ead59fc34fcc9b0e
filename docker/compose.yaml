# Put the five variables in docker/.env, as docs/deploy.md shows.
name: cbvir

x-cbvir: &cbvir
  build: {context: .., dockerfile: docker/Dockerfile}
  restart: unless-stopped
  init: true
  environment:
    CBVIR_SECRET_KEY: ${CBVIR_SECRET_KEY:?at least 50 random characters}
    CBVIR_PUBLIC_URL: ${CBVIR_PUBLIC_URL:?the address that people type}
    CBVIR_METRICS_TOKEN: ${CBVIR_METRICS_TOKEN:-}
    DATABASE_URL: postgresql://cbvir:${POSTGRES_PASSWORD:?random letters and digits}@postgres/cbvir
    REDIS_URL: redis://:${REDIS_PASSWORD:?random letters and digits}@redis/0
  volumes:
    - library:/library
    - cache:/cache
    - ${PICTURES:?the folder of pictures}:/pictures:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-check: &check {interval: 60s, timeout: 30s, start_period: 120s}

services:
  web:
    <<: *cbvir
    command: [web, --host, 0.0.0.0]
    ports: ["${LISTEN:-127.0.0.1:8420}:8420"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8420/healthz')"]
  ingest:
    <<: *cbvir
    command: [worker, --queue, ingest]
    healthcheck: {<<: *check, test: [CMD, cbvir, status, --queue, ingest]}
  taxonomy:
    <<: *cbvir
    command: [worker, --queue, taxonomy]
    healthcheck: &taxonomy-check {<<: *check, test: [CMD, cbvir, status, --queue, taxonomy]}
  beat:
    <<: *cbvir
    command: [beat]
    healthcheck: *taxonomy-check  # a queue falls silent when the timer stops
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: cbvir
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1, --username, cbvir], interval: 5s, retries: 12}
  redis:
    image: redis:7
    restart: unless-stopped
    # It holds wake-ups only, so nothing of it is kept.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck: {test: [CMD-SHELL, redis-cli ping | grep PONG], interval: 5s}

volumes:
  library:
  cache:
  postgres:
