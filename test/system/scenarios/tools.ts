import type { Scenario } from '../support/scenario.js';

/** `commit WORD` adds a line to the file `log` in the current repository. */
const COMMIT = `#!/bin/sh
echo "$1" >> log; git add log; git -c user.name=Test -c user.email=test@example.test commit -qm "$1"`;

/** `wheel NAME VERSION` puts an empty package in /srv/wheels. */
const WHEEL = `#!/usr/bin/python3
import sys, zipfile
name, version = sys.argv[1:]
with zipfile.ZipFile(f'/srv/wheels/{name}-{version}-py3-none-any.whl', 'w') as wheel:
    info = f'{name}-{version}.dist-info'
    wheel.writestr(f'{name}.py', '')
    wheel.writestr(f'{info}/METADATA', f'Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n')
    wheel.writestr(f'{info}/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
    wheel.writestr(f'{info}/RECORD', '')`;

/** Serves /srv over HTTPS on the root's own loopback, to one login. */
const GUARDED_SERVER = `#!/usr/bin/python3
import base64, http.server, os, ssl
class Guarded(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers['Authorization'] == 'Basic ' + base64.b64encode(b'tern:se@ cret').decode():
            return super().do_GET()
        self.send_response(401); self.send_header('WWW-Authenticate', 'Basic realm="x"'); self.end_headers()
os.chdir('/srv')
server = http.server.HTTPServer(('127.0.0.1', 8443), Guarded)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); tls.load_cert_chain('/etc/site.crt', '/etc/site.key')
server.socket = tls.wrap_socket(server.socket, server_side=True)
if os.fork() == 0: server.serve_forever()`;

/** The kernel is shared with the machine, so swap is never really switched on: this writes to a /proc/swaps of its own. */
const SWAPON_STAND_IN = `#!/bin/sh
printf '%s file 1020 0 -2\\n' "$2" >> /run/swaps`;

const follows = (folder: string, rev: string) =>
  `test "$(git -c safe.directory='*' -C ${folder} rev-parse HEAD)" = "$(git -C /srv/origin rev-parse '${rev}^{commit}')"`;
const has = (release: string) => `test -d /srv/env/lib/*/site-packages/${release}.dist-info`;
const SCRATCH = 'scratch: {mount.mounted: [name: /mnt/my scratch, device: tmpfs, fstype: tmpfs, mkmnt: True';

const git: Scenario[] = [
  {
    covers: 'git.latest',
    title: 'new',
    files: { '/usr/local/bin/commit': COMMIT },
    setup: `git init -qb main /srv/origin; cd /srv/origin; commit one; git tag v1; commit two; git branch side`,
    sls: '/srv/origin: {git.latest: [target: /srv/app, rev: main]}',
    predicted: { new: '/srv/origin => /srv/app' },
    changes: { new: '/srv/origin => /srv/app', revision: { old: null } },
    verify: follows('/srv/app', 'main'),
  },
  {
    covers: 'git.latest',
    title: 'fast-forward, with a new tag',
    setup: 'cd /srv/origin; commit three; git tag v2; touch /srv/app/log',
    sls: '/srv/origin: {git.latest: [target: /srv/app, rev: main]}',
    changes: { new_tags: ['v2'] },
    verify: follows('/srv/app', 'main'),
  },
  {
    covers: 'git.latest',
    title: 'keeps local commits',
    setup: 'cd /srv/app; commit mine',
    sls: '/srv/origin: {git.latest: [target: /srv/app, rev: main]}',
    nature: 'fails',
  },
  {
    covers: 'git.latest',
    title: 'forced',
    sls: '/srv/origin: {git.latest: [target: /srv/app, rev: main, force_reset: True]}',
    changes: { 'forced update': true },
    verify: follows('/srv/app', 'main'),
  },
  {
    covers: 'git.latest',
    title: 'never takes the repository above a broken checkout',
    setup: 'mkdir -p /srv/app/inner/.git',
    sls: '/srv/origin: {git.latest: [target: /srv/app/inner, rev: v1, force_reset: True]}',
    nature: 'fails',
  },
  {
    covers: 'git.latest',
    title: 'refuses an option for an address',
    sls: '--upload-pack=true: {git.latest: [target: /srv/none]}',
    nature: 'fails',
  },
  {
    covers: 'git.latest',
    title: 'shallow',
    sls: 'file:///srv/origin: {git.latest: [target: /srv/shallow, rev: side, depth: 1]}',
    verify: 'test $(git -C /srv/shallow rev-list --count --all) = 1',
  },
  {
    covers: 'git.latest',
    title: 'a mirror that lags',
    setup: 'git clone -q --mirror /srv/origin /srv/copy.git; cd /srv/origin; commit four',
    sls: '/srv/origin: {git.latest: [target: /srv/copy.git, mirror: True]}',
    verify: follows('/srv/copy.git', 'main'),
  },
  {
    covers: 'git.latest',
    title: 'over HTTPS, leaving the password nowhere',
    files: { '/usr/local/bin/guarded-server': GUARDED_SERVER },
    setup: `openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout /etc/site.key -out /etc/site.crt
      git config --system http.sslCAInfo /etc/site.crt; git config --system credential.helper store
      git -C /srv/copy.git update-server-info; guarded-server > /dev/null 2>&1`,
    sls: 'https://localhost:8443/copy.git: {git.latest: [target: /srv/private, https_user: tern, https_pass: se@ cret]}',
    verify: `${follows('/srv/private', 'main')}; test ! -e /root/.git-credentials; ! grep -r 'tern:' /srv/private/.git`,
  },
  {
    covers: 'git.latest',
    title: 'over SSH as a user, with the second of two keys',
    setup: `apt-get -qy install openssh-server; useradd -m tern; cd /srv/salt
      for key in wrong right; do ssh-keygen -qt ed25519 -N '' -f $key; done
      install -D -m 600 right.pub /root/.ssh/authorized_keys
      # Without PAM, a login starts no session services, which would count as changes.
      /usr/sbin/sshd -p 2222 -o UsePAM=no -o ListenAddress=127.0.0.1`,
    sls: `ssh://root@127.0.0.1:2222/srv/origin:
      git.latest: [target: /home/tern/app, user: tern, identity: [salt://wrong, salt://right]]`,
    verify: `${follows('/home/tern/app', 'main')}; test $(stat -c %U /home/tern/app/log) = tern; ! grep -rs PRIVATE /tmp`,
  },
  {
    covers: 'git.detached',
    sls: '/srv/origin: {git.detached: [target: /srv/pinned, rev: v1]}',
    changes: { HEAD: { old: null } },
    verify: `${follows('/srv/pinned', 'v1')}; test -f /srv/pinned/log; ! git -C /srv/pinned symbolic-ref HEAD`,
  },
  {
    covers: 'git.cloned',
    sls: '/srv/origin: {git.cloned: [target: /srv/once, branch: side]}',
    verify: follows('/srv/once', 'side'),
  },
  {
    covers: 'git.present',
    sls: '/srv/new.git: git.present',
    changes: { new: '/srv/new.git' },
    verify: 'test -f /srv/new.git/HEAD',
  },
  {
    covers: 'git.config_set',
    sls: 'site.role: {git.config_set: [repo: /srv/app, multivar: [--web, db]]}',
    predicted: { old: null, new: ['--web', 'db'] },
    verify: 'test "$(git -C /srv/app config --get-all site.role | xargs)" = "--web db"',
  },
  {
    covers: 'git.config_unset',
    sls: 'site.*: {git.config_unset: [repo: /srv/app, value_regex: web]}',
    changes: { 'site.role': ['--web'] },
    verify: 'test "$(git -C /srv/app config --get-all site.role)" = db',
  },
];

const python: Scenario[] = [
  {
    covers: 'virtualenv.managed',
    files: { '/usr/local/bin/wheel': WHEEL, '/etc/pip.conf': '[global]\nno-index = true\nfind-links = /srv/wheels\n' },
    setup: 'mkdir /srv/wheels; wheel reed 1.0; wheel sea_grass 1.0; wheel sea_grass 2.0; wheel rush 1.0',
    sls: '/srv/env: {virtualenv.managed: [pip_pkgs: [reed]]}',
    changes: { packages: { new: ['reed==1.0'], old: '' } },
    verify: has('reed-1.0'),
  },
  {
    covers: 'pip.installed',
    sls: '"Sea.Grass >=1, <2": {pip.installed: [bin_env: /srv/env]}',
    changes: { 'sea-grass==1.0': 'Installed' },
    verify: has('sea_grass-1.0'),
  },
  {
    covers: 'pip.uptodate',
    sls: 'all: {pip.uptodate: [bin_env: /srv/env]}',
    changes: { changes: { 'sea-grass': { old: '1.0', new: '2.0' } } },
    verify: has('sea_grass-2.0'),
  },
  {
    covers: 'pip.installed',
    title: 'an upgrade',
    setup: 'wheel reed 1.1',
    sls: 'reed: {pip.installed: [bin_env: /srv/env, upgrade: True]}',
    changes: { 'reed==1.1': 'Installed' },
    verify: has('reed-1.1'),
  },
  {
    covers: 'pip.installed',
    title: 'a requirements file',
    files: { 'requirements.txt': 'rush==1.0\n' },
    sls: 'app: {pip.installed: [bin_env: /srv/env, requirements: salt://requirements.txt]}',
    changes: { requirements: true },
    verify: has('rush-1.0'),
  },
  { covers: 'pip.removed', sls: 'Sea_Grass: {pip.removed: [bin_env: /srv/env]}', verify: `! ${has('sea_grass-2.0')}` },
];

const mounts: Scenario[] = [
  {
    covers: 'mount.mounted',
    title: 'new',
    setup: "printf '# Kept' > /etc/fstab",
    sls: `${SCRATCH}, opts: "size=1M,mode=0750,noexec"]}`,
    changes: { mount: true, persist: 'new' },
    verify: "mountpoint '/mnt/my scratch'; findmnt --fstab '/mnt/my scratch'; grep -x '# Kept' /etc/fstab",
  },
  {
    covers: 'mount.mounted',
    title: 'resized',
    sls: `${SCRATCH}, opts: [size=2m, nofail]]}`,
    changes: { persist: 'update' },
    verify: "findmnt -no options '/mnt/my scratch' | grep size=2048k | grep -v noexec",
  },
  {
    covers: 'mount.mounted',
    title: 'a bind mount',
    sls: '/mnt/wheels: {mount.mounted: [device: /srv/wheels, fstype: none, opts: bind, mkmnt: True]}',
    verify: 'test /mnt/wheels -ef /srv/wheels',
  },
  {
    covers: 'mount.unmounted',
    sls: '/mnt/my scratch: {mount.unmounted: [persist: True]}',
    changes: { umount: true, persist: 'purged' },
    verify: '! grep scratch /proc/mounts /etc/fstab',
  },
  {
    covers: 'mount.fstab_present',
    setup: 'mkdir /mnt/listed',
    sls: 'tmpfs: {mount.fstab_present: [fs_file: /mnt/listed, fs_vfstype: tmpfs]}',
    changes: { persist: 'new' },
    verify: 'findmnt --fstab /mnt/listed; mountpoint /mnt/listed',
  },
  {
    covers: 'mount.fstab_absent',
    sls: 'tmpfs: {mount.fstab_absent: [fs_file: /mnt/listed]}',
    changes: { persist: 'removed' },
    verify: 'grep wheels /etc/fstab; ! grep listed /etc/fstab',
  },
  {
    covers: 'mount.swap',
    title: 'against a stand-in for swapon',
    files: { '/usr/sbin/swapon': SWAPON_STAND_IN },
    setup: 'head -1 /proc/swaps > /run/swaps; mount --bind /run/swaps /proc/swaps; touch /srv/swap',
    sls: '/srv/swap: mount.swap',
    changes: { type: 'file', size: '1020', priority: '-2', persist: 'new' },
    verify: 'grep /srv/swap /proc/swaps; grep "^/srv/swap.*none.swap" /etc/fstab',
  },
];

export const scenarios: Scenario[] = [...git, ...python, ...mounts];
