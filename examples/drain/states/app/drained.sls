# Each server takes itself out of the balancer, and only if it is about to change:
#   saltern run 'web*' state.apply app.drained -b 1 --max-failures 0
{% set server = 'set server app/' ~ grains.id %}
{% set haproxy = 'socat stdio tcp:' ~ pillar.app.balancer ~ ':9999' %}

include:
  - app

drain:
  cmd.run:
    - name: echo {{ server }} state drain | {{ haproxy }}
    - prereq:
      - file: release

return:
  cmd.run:
    - name: echo {{ server }} state ready | {{ haproxy }}
    - onchanges:
      - cmd: restart
