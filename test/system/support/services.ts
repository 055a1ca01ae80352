/** A SysV script for a daemon that keeps its output open, as careless ones do. It logs each action. */
export const initScript = (name: string) => `#!/bin/sh
### BEGIN INIT INFO
# Provides: ${name}
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
pidfile=/run/${name}.pid
[ "$1" = status ] || echo "$1" >> /run/${name}.log
case "$1" in
  start) bash -c 'exec -a ${name}-daemon sleep infinity' & echo $! > $pidfile ;;
  stop) [ ! -e $pidfile ] || { kill "$(cat $pidfile)"; rm $pidfile; } ;;
  restart) "$0" stop && "$0" start ;;
  reload) ;;
  status) [ -e $pidfile ] && kill -0 "$(cat $pidfile)" || exit 3 ;;
  # systemd learns from this line that the script can reload.
  *) echo "Usage: $0 {start|stop|restart|reload|status}"; exit 2 ;;
esac
`;

export const unitFile = (command = '/bin/sleep infinity') => `[Service]
ExecStart=${command}
ExecReload=/bin/touch /run/%N.reloaded
[Install]
WantedBy=multi-user.target
`;
