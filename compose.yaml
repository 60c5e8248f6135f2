# docs/service.md explains it.
services:
  foldwise:
    build: .
    restart: unless-stopped
    init: true
    environment:
      FOLDWISE_PUBLIC_URL: ${FOLDWISE_PUBLIC_URL:-http://localhost:8025}
      TZ: ${TZ:-UTC}
    ports:
      - 127.0.0.1:8025:8025
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, foldwise, status, --check]
      interval: 1m
      timeout: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging:
      driver: local

volumes:
  data:
