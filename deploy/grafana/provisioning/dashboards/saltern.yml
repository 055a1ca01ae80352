apiVersion: 1
providers:
  - name: saltern
    type: file
    options: { path: /etc/grafana/dashboards }
