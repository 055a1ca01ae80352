{{ pillar.get('flag_file', '/run/maintenance') }}:
  maintenance.announced:
    - reason: Upgrading the {{ grains.role }} servers
