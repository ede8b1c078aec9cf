# docker compose up                      one server, on 127.0.0.1:8000
# docker compose --profile cluster up    and two replicas, on 8001 and 8002, that fit on Dask

x-keys: &keys
  VICINAL_API_KEY: ${VICINAL_API_KEY:-}
  VICINAL_PREDICT_KEY: ${VICINAL_PREDICT_KEY:-}

x-container: &container
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *container
  profiles: [cluster]
  depends_on: [scheduler]
  networks: [default, dask]
  volumes: ["models:/models"]
  environment:
    <<: *keys
    VICINAL_DASK_SCHEDULER: tcp://scheduler:8786

# Dask runs any code that it is sent, so it has no published port and a network with no way out.
# Even with no dashboard it serves HTTP, which is therefore kept to the container's loopback.
x-dask: &dask
  <<: *container
  profiles: [cluster]
  networks: [dask]
  healthcheck:
    disable: true

services:
  vicinal:
    <<: *container
    command: vicinal serve --host 0.0.0.0 --examples
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["models:/models"]
    environment: *keys

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8001:8000"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8002:8000"]

  scheduler:
    <<: *dask
    command: dask scheduler --host scheduler --no-dashboard --dashboard-address 127.0.0.1:0

  worker:
    <<: *dask
    command: >-
      dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0
    depends_on: [scheduler]
    deploy:
      replicas: 2

networks:
  dask:
    internal: true

volumes:
  models:
