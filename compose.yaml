# A server, a worker and PostgreSQL on one machine. See docs/deployment.md.
name: chestscribe

x-chestscribe: &chestscribe
  build:
    context: .
    target: cpu
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    CHESTSCRIBE_DATABASE_URL: postgresql://chestscribe@database/chestscribe
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a password of your own in .env}
  volumes:
    - home:/data
  depends_on:
    database:
      condition: service_healthy

services:
  server:
    <<: *chestscribe
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *chestscribe
    command: [worker]
    healthcheck:
      disable: true # It has no port. /metrics counts the living workers.

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: chestscribe
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, chestscribe]
      interval: 2s
      retries: 30

volumes:
  home:
  database:
