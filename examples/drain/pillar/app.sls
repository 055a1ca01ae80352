app:
  folder: /srv/app
  version: '1.0'
  servers: [web1, web2]
  balancer: lb1
