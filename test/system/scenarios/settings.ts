import type { Scenario } from '../support/scenario.js';

const pagerIs = (path: string) => `test "$(readlink /etc/alternatives/pond)" = ${path}`;
const answerIs = (question: string, value: string) =>
  `echo 'GET ${question}' | debconf-communicate | grep -x '0 ${value}'`;

export const scenarios: Scenario[] = [
  {
    // The root has a network namespace of its own, and only that namespace's parameters can be written.
    covers: 'sysctl.present',
    sls: 'net.ipv4.ip_local_port_range: {sysctl.present: [value: 30000 50000]}',
    changes: { 'net.ipv4.ip_local_port_range': '30000 50000' },
    verify: `grep -x 'net.ipv4.ip_local_port_range = 30000 50000' /etc/sysctl.d/99-salt.conf
      grep -P '30000\\t50000' /proc/sys/net/ipv4/ip_local_port_range`,
  },
  {
    covers: 'timezone.system',
    sls: 'Asia/Tokyo: timezone.system',
    changes: { timezone: 'Asia/Tokyo' },
    // Left alone, the time daemon ends when idle, and a later dry run would be blamed for that.
    verify: 'systemctl stop systemd-timedated; test "$(date +%Z) $(cat /etc/timezone)" = "JST Asia/Tokyo"',
  },
  { covers: 'timezone.system', title: 'of an unknown zone', nature: 'fails', sls: 'Pond/Reeds: timezone.system' },
  {
    covers: 'locale.present',
    sls: 'nb_NO ISO-8859-1: locale.present',
    changes: { locale: 'nb_NO ISO-8859-1' },
    verify: `locale -a | grep -x nb_NO; grep -x 'nb_NO ISO-8859-1' /etc/locale.gen`,
  },
  { covers: 'locale.system', sls: 'nb_NO: locale.system', verify: 'grep -x LANG=nb_NO /etc/default/locale' },
  {
    covers: 'alternatives.install',
    setup: 'update-alternatives --install /usr/local/bin/pond pond /bin/cat 10',
    sls: 'pond: {alternatives.install: [link: /usr/local/bin/pond, path: /bin/more, priority: 20]}',
    changes: { name: 'pond', path: '/bin/more', priority: 20 },
    verify: pagerIs('/bin/more'),
  },
  { covers: 'alternatives.set', sls: 'pond: {alternatives.set: [path: /bin/cat]}', verify: pagerIs('/bin/cat') },
  { covers: 'alternatives.auto', sls: 'pond: alternatives.auto', verify: pagerIs('/bin/more') },
  {
    covers: 'alternatives.remove',
    sls: 'pond: {alternatives.remove: [path: /bin/more]}',
    changes: { path: '/bin/cat' },
    verify: pagerIs('/bin/cat'),
  },
  {
    covers: 'debconf.set',
    sls: 'pond: {debconf.set: [data: {pond/deep: {type: boolean, value: True}, pond/key: {type: password, value: reeds}}]}',
    predicted: { 'pond/deep': 'New value: true', 'pond/key': 'New value: (password hidden)' },
    changes: { 'pond/deep': 'true', 'pond/key': '(password hidden)' },
    verify: answerIs('pond/key', 'reeds'),
  },
  {
    covers: 'debconf.set_file',
    silent: true,
    files: { preseed: '# answers\npond pond/name string {{ grains.id }} pond\npond pond/name seen true\n' },
    sls: 'answers: {debconf.set_file: [source: salt://preseed, template: jinja]}',
    verify: answerIs('pond/name', 'web1 pond'),
  },
];
