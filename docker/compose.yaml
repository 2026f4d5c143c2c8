# Set REDIS_PASSWORD (letters and digits, since it stands in a URL) and LINKCHECK_API_KEY, then:
#   docker compose -f docker/compose.yaml up --build --scale worker=4
name: linkcheck

x-node: &node
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  init: true
  volumes:
    - ../settings:/etc/linkcheck:ro
  depends_on:
    redis:
      condition: service_healthy

x-environment: &environment
  LINKCHECK_REDIS_URL: redis://:${REDIS_PASSWORD:?choose a password for Redis}@redis:6379/0
  LINKCHECK_CONFIG: /etc/linkcheck/production.toml
  LINKCHECK_SMTP: ${LINKCHECK_SMTP:-}
  LINKCHECK_MAIL_FROM: ${LINKCHECK_MAIL_FROM:-}
  LINKCHECK_DASHBOARD_URL: ${LINKCHECK_DASHBOARD_URL:-}

services:
  redis:
    image: redis:7.4
    command: ["redis-server", "/etc/redis/redis.conf", "--requirepass", "${REDIS_PASSWORD:?choose a password for Redis}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?choose a password for Redis}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 60
    restart: unless-stopped
    volumes:
      - ./redis.conf:/etc/redis/redis.conf:ro
      - redis-data:/data

  worker:
    <<: *node
    command: ["worker"]
    environment: *environment
    stop_grace_period: 30s  # longer than a request may take
    deploy:
      replicas: 2

  web:
    <<: *node
    command: ["serve", "--host", "0.0.0.0", "--port", "8080"]
    environment:
      <<: *environment
      LINKCHECK_API_KEY: ${LINKCHECK_API_KEY:?choose a key for the API}
    stop_grace_period: 130s  # longer than the server waits for an open upload
    ports:
      - "127.0.0.1:8080:8080"

volumes:
  redis-data:
