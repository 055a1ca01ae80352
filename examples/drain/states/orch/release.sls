# The database, then each server in turn, while the balancer sends it nothing:
#   saltern orchestrate orch.release pillar='{"app": {"version": "2.1"}}'
{% set app = pillar.app %}
{% set haproxy = 'socat stdio /run/haproxy/admin.sock' %}

migrate:
  salt.state:
    - tgt: 'db*'
    - sls: app.schema
    - pillar: {app: {version: '{{ app.version }}'}}

{% for server in app.servers %}
drain {{ server }}:
  salt.function:
    - name: cmd.run
    - tgt: {{ app.balancer }}
    - arg:
      - echo set server app/{{ server }} state drain | {{ haproxy }}
    - require:
      - salt: {{ 'migrate' if loop.first else 'return ' ~ loop.previtem }}

update {{ server }}:
  salt.state:
    - tgt: {{ server }}
    - sls: app
    - pillar: {app: {version: '{{ app.version }}'}}
    - require:
      - salt: drain {{ server }}

return {{ server }}:
  salt.function:
    - name: cmd.run
    - tgt: {{ app.balancer }}
    - arg:
      - echo set server app/{{ server }} state ready | {{ haproxy }}
    - require:
      - salt: update {{ server }}
{% endfor %}
