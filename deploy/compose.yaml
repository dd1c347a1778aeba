# The multi-user site, with PostgreSQL, behind a proxy that obtains a TLS certificate. See docs/deployment.md.
name: layerjudge

services:
  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${JUDGE_DOMAIN:?Set it to the site's host name}", --to, "judge:8000"]
    ports: ["80:80", "443:443"]
    networks: [outside, site]
    volumes: ["certificates:/data"]
    depends_on:
      judge: { condition: service_healthy }
    restart: unless-stopped

  # Submissions run in this container, in the native sandbox, so it needs no Docker socket. It has no internet access.
  judge:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [judge, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      JUDGE_PUBLIC_URL: https://${JUDGE_DOMAIN}
      JUDGE_HOME: /data
      JUDGE_SET: /set
      DATABASE_URL: postgres://judge@database:5432/judge
      PGPASSWORD: ${POSTGRES_PASSWORD} # not in the URL, where some characters would need escaping
    networks: [site, database]
    volumes:
      - data:/data
      - type: bind
        source: ${JUDGE_SET:?Set it to the directory of your problem set}
        target: /set
        read_only: true
        bind: { create_host_path: false }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    init: true
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/static/judge/site.css")
      interval: 10s
      start_period: 2m
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: judge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random password}
    networks: [database]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the temporary server of a first start answers on the local socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, judge]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

networks:
  outside:
  site: { internal: true }
  database: { internal: true }

volumes:
  certificates:
  data:
  database:
