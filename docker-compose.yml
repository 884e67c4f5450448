# All of meshstream on one machine. docs/deployment.md says how to write .env and start it.
name: meshstream

x-settings: &settings
  MESHSTREAM_HOME: /data
  MESHSTREAM_BROKER: kafka:19092
  MESHSTREAM_SEARCH_URL: http://elasticsearch:9200
  MESHSTREAM_SEARCH_USERNAME: elastic
  MESHSTREAM_SEARCH_PASSWORD: &elastic-password ${ELASTIC_PASSWORD:?see docs/deployment.md}
  MESHSTREAM_METRICS_HOST: 0.0.0.0
  MESHSTREAM_METRICS_PORT: 9400
  MESHSTREAM_LOG_FORMAT: json
  # These come from .env or the shell, if they are set there.
  MESHSTREAM_MODEL:
  MESHSTREAM_LOST_BUNDLE:
  MESHSTREAM_THRESHOLD:
  MESHSTREAM_LIMIT:
  MESHSTREAM_BLOCK:
  MESHSTREAM_BLOCK_TREE:
  MESHSTREAM_PARTITIONS:
  MESHSTREAM_BATCH_SIZE:
  MESHSTREAM_LOG_LEVEL:
  MESHSTREAM_NCBI:
  MESHSTREAM_NCBI_EMAIL:
  MESHSTREAM_NCBI_API_KEY:
  MESHSTREAM_PUBMED_URL:
  MESHSTREAM_MESH_URL:

x-service-settings: &service-settings
  <<: *settings
  # The services share the cores; a thread pool in each would only spin against the others.
  OMP_NUM_THREADS: 1
  OPENBLAS_NUM_THREADS: 1

x-lasting: &lasting
  restart: unless-stopped
  logging:
    driver: local

x-image: &image
  image: meshstream:0.2.0.dev0
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]

x-service: &service
  <<: [*image, *lasting]
  pull_policy: never # `setup` builds it
  environment: *service-settings
  stop_grace_period: 30s
  depends_on:
    kafka: {condition: service_healthy}
    setup: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import build_opener as o, ProxyHandler as p;
        o(p({})).open('http://127.0.0.1:9400/readyz')
    interval: 15s
    timeout: 10s
    start_period: 3m

services:
  setup:
    <<: *image
    build: {context: ., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [setup, --if-missing, --citations, "${SETUP_CITATIONS:-60000}"]
    environment: *settings
    restart: "no"
    depends_on:
      elasticsearch: {condition: service_healthy}

  feeder: {<<: *service, command: [feed, --follow, --last, "${FOLLOW_LAST:-1}"]}
  tokenizer: {<<: *service, command: [serve, tokenizer]}
  svm-scorer: {<<: *service, command: [serve, svm-scorer]}
  neighbor-finder: {<<: *service, command: [serve, neighbor-finder]}
  prc-fetcher: {<<: *service, command: [serve, prc-fetcher]}
  ranker: {<<: *service, command: [serve, ranker]}
  malignancy-tagger: {<<: *service, command: [serve, malignancy-tagger]}
  indexer: {<<: *service, command: [serve, indexer]}
  scoreboard: {<<: *service, command: [serve, scoreboard]}

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *service-settings
      MESHSTREAM_HOST: 0.0.0.0
      MESHSTREAM_PORT: 8000
      MESHSTREAM_GATEWAY_TOKEN: ${MESHSTREAM_GATEWAY_TOKEN:?see docs/deployment.md}
    ports: ["127.0.0.1:8000:8000"]

  kafka:
    <<: *lasting
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # A month, so that consumers of your own keep their place while the stack is stopped.
      KAFKA_OFFSETS_RETENTION_MINUTES: 43200
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/19092"]
      interval: 10s
      start_period: 2m

  elasticsearch:
    <<: *lasting
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.autoconfiguration.enabled: "false"
      ELASTIC_PASSWORD: *elastic-password
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    stop_grace_period: 1m
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS --noproxy '*' -u "elastic:$$ELASTIC_PASSWORD"
          'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s'
      interval: 10s
      start_period: 3m

  prometheus:
    <<: *lasting
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 15s
      start_period: 1m

  grafana:
    <<: *lasting
    image: grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see docs/deployment.md}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      start_period: 1m

volumes:
  data:
  kafka:
  elasticsearch:
  prometheus:
  grafana:
