release:
  file.managed:
    - name: {{ pillar.app.folder }}/version
    - contents: '{{ pillar.app.version }}'
    - makedirs: True

restart:
  cmd.run:
    - name: appctl restart
    - onchanges:
      - file: release
