base:
  'role:web':
    - match: grain
    - maintenance
