migrate:
  cmd.run:
    - name: appctl migrate {{ pillar.app.version }}
