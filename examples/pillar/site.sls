site:
  root: {{ opts.get('scratch_dir', '/tmp/saltern-example') }}/{{ grains.id }}
  release: '1.0'
