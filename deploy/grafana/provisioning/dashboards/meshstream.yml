apiVersion: 1

providers:
  - name: meshstream
    type: file
    options:
      path: /var/lib/grafana/dashboards
