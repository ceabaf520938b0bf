# Run `make secrets` once, then `docker compose up --detach`.
x-rxpulse: &rxpulse
  build:
    context: .
    args:
      EXTRAS: ${RXPULSE_EXTRAS:-}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    RXPULSE_DATABASE_URL: postgresql://rxpulse:${POSTGRES_PASSWORD:?run make secrets}@postgres:5432/rxpulse
    RXPULSE_BROKER_URL: redis://:${REDIS_PASSWORD:?run make secrets}@redis:6379/0
    RXPULSE_FIRST_KEY_HASH: ${RXPULSE_FIRST_KEY_HASH:?run make secrets}
    RXPULSE_S3_URL: ${RXPULSE_S3_URL:-}
    RXPULSE_S3_ENDPOINT: ${RXPULSE_S3_ENDPOINT:-}
    RXPULSE_S3_REGION: ${RXPULSE_S3_REGION:-}
    RXPULSE_S3_ACCESS_KEY: ${RXPULSE_S3_ACCESS_KEY:-}
    RXPULSE_S3_SECRET_KEY: ${RXPULSE_S3_SECRET_KEY:-}
    RXPULSE_SCRAPE_SCHEDULE: ${RXPULSE_SCRAPE_SCHEDULE:-}
    RXPULSE_SCRAPE_DELAY_SECONDS: ${RXPULSE_SCRAPE_DELAY_SECONDS:-}
    RXPULSE_WEBMD_BASE_URL: ${RXPULSE_WEBMD_BASE_URL:-}
    RXPULSE_RETRAIN_SCHEDULE: ${RXPULSE_RETRAIN_SCHEDULE:-}
    RXPULSE_RETRAIN_RECIPE: ${RXPULSE_RETRAIN_RECIPE:-}
    RXPULSE_JOB_LEASE_SECONDS: ${RXPULSE_JOB_LEASE_SECONDS:-}
    RXPULSE_JOB_FILE_DAYS: ${RXPULSE_JOB_FILE_DAYS:-}
    RXPULSE_REQUEST_SECONDS: ${RXPULSE_REQUEST_SECONDS:-}
    RXPULSE_REQUESTS_PER_SECOND: ${RXPULSE_REQUESTS_PER_SECOND:-}
    RXPULSE_TICK_SECONDS: ${RXPULSE_TICK_SECONDS:-}
    RXPULSE_WEBHOOK_ALLOWED_NETWORKS: ${RXPULSE_WEBHOOK_ALLOWED_NETWORKS:-}
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-checks: &checks
  interval: 30s
  timeout: 15s
  retries: 3
  start_period: 30s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: rxpulse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make secrets}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, because the image's first-run setup answers on the socket and then restarts.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "rxpulse"]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # Messages only wake workers, and the jobs table replaces any that are lost, so Redis keeps nothing.
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?run make secrets}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make secrets}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 20

  migrate:
    <<: *rxpulse
    command: ["rxpulse", "migrate"]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *rxpulse
    command: ["rxpulse", "serve", "--host", "0.0.0.0"]
    ports:
      - "127.0.0.1:${RXPULSE_HTTP_PORT:-8000}:8000"
    healthcheck:
      <<: *checks
      test: ["CMD", "rxpulse", "health", "api"]

  worker:
    <<: *rxpulse
    command: ["rxpulse", "worker"]
    healthcheck:
      <<: *checks
      test: ["CMD", "rxpulse", "health", "worker"]

  beat:
    <<: *rxpulse
    command: ["rxpulse", "beat"]
    healthcheck:
      <<: *checks
      test: ["CMD", "rxpulse", "health", "beat"]

volumes:
  postgres:
  data:
