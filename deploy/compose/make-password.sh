#!/bin/sh
set -eu
[ ! -e /password/master.conf ] || exit 0
password=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
echo "requirepass $password" > /password/redis.conf
echo "redis_url: redis://:$password@redis:6379" > /password/master.conf
