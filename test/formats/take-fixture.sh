#!/bin/sh
# Adds test/formats/fixtures/fleet-N, with the next free number. It never changes a fixture that exists.
# The fleet runs in namespaces of its own, so that its grains and paths say nothing of this machine or this checkout.
set -eu
cd "$(dirname "$0")/../.."
exec unshare --map-root-user --mount --uts --net sh -ec '
  mount -t tmpfs tmpfs /run
  mkdir /run/checkout
  mount --rbind . /run/checkout
  cd /run/checkout
  hostname fixture
  ip link set lo up
  exec env -i PATH=/usr/local/bin:/usr/bin:/bin HOME=/run TMPDIR=/run "$1" --experimental-vm-modules --no-warnings \
    node_modules/jest/bin/jest.js --config test/formats/jest.config.js
' sh "$(command -v node)"
