# Two nodes behind nginx, on PostgreSQL and Redis. See docs/deploying.md.
name: playhall

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-node: &node
  <<: *service
  build: ..
  environment:
    PLAYHALL_STORE: postgresql://playhall:${POSTGRES_PASSWORD:?set it in .env}@postgres/playhall
    PLAYHALL_REDIS: redis://redis
    PLAYHALL_TRUSTED_PROXY: 172.29.83.10
    PLAYHALL_ADMIN_SECRET: ${PLAYHALL_ADMIN_SECRET:-}
    PLAYHALL_METRICS_SECRET: ${PLAYHALL_METRICS_SECRET:-}
    PLAYHALL_LOG_FORMAT: json
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  stop_grace_period: 30s
  cap_drop: [ALL]
  ulimits:
    nofile: 65536

services:
  # nginx looks each name up once, so a node must come back at the same address.
  node1:
    <<: *node
    networks:
      front:
        ipv4_address: 172.29.83.11
      back:

  node2:
    <<: *node
    networks:
      front:
        ipv4_address: 172.29.83.12
      back:

  nginx:
    <<: *service
    image: nginx:stable
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on: [node1, node2]
    networks:
      front:
        ipv4_address: 172.29.83.10
    ulimits:
      nofile: 65536

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: playhall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets a new database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, playhall]
      interval: 2s
      start_period: 60s
    networks: [back]

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
    networks: [back]

networks:
  front:
    ipam:
      config:
        - subnet: 172.29.83.0/24
          ip_range: 172.29.83.128/25
  back:
    internal: true

volumes:
  store:
