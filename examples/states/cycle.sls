# A mistake, to show how one is reported: these two states wait for each other.
migrate:
  test.nop:
    - require:
      - test: restart

restart:
  test.nop:
    - watch:
      - test: migrate
