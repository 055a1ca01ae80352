global:
  scrape_interval: 15s

scrape_configs:
  - job_name: saltern
    static_configs:
      - targets: ['metrics:2112']
