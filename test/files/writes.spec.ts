import { describe, expect, it } from '@jest/globals';
import fs from 'node:fs';
import { byId } from '../support/fleet/states.js';
import { asRoot, treeWith, withMounts } from './tree.js';

const IN_OWN_MOUNTS = ['unshare', '--mount'];
const FILLER = 'new line\n'.repeat(40_000);

describe('a write', () => {
  withMounts('leaves the old file whole, and nothing else, when the disk is full', async () => {
    const tree = treeWith(
      `
managed: {file.managed: [name: $ROOT/disk/a, source: salt://big]}
edited: {file.append: [name: $ROOT/disk/b, source: salt://big]}
copied: {file.copy: [name: $ROOT/disk/c, source: $ROOT/states/big, force: true]}
mounted: {file.managed: [name: $ROOT/mounted, source: salt://big]}
unpacked: {archive.extracted: [name: $ROOT/disk, source: $ROOT/kit.tar, clean: true]}`,
      { 'states/big': FILLER, 'kit/e': FILLER, mounted: '' },
    );
    const { stdout, stderr } = await tree.shell(
      `tar -cf kit.tar kit; mkdir disk; mount -t tmpfs -o size=128k none disk; mkdir disk/kit
       for name in a b c d kit/old; do echo old > disk/$name; done; mount --bind disk/d mounted
       "$@" 2>/dev/null || true; cd disk; grep -r '' . | sort >&2; ls -A >&2`,
      IN_OWN_MOUNTS,
    );
    const results = Object.values(byId(JSON.parse(stdout).local));
    expect(results.map(({ comment }) => /no space left/.test(comment) || comment)).toEqual([
      true,
      true,
      true,
      true,
      true,
    ]);
    expect(stderr).toBe('./a:old\n./b:old\n./c:old\n./d:old\n./kit/old:old\na\nb\nc\nd\nkit\n');
  });

  withMounts('goes into a bind-mounted file, whether that grows or shrinks', async () => {
    const tree = treeWith(
      `
$ROOT/grows: {file.managed: [contents: much longer than before, mode: 600]}
$ROOT/shrinks: {file.managed: [contents: s]}`,
      { grows: '', shrinks: '', 'real/grows': 'before\n', 'real/shrinks': 'before\n' },
    );
    await tree.shell('mount --bind real/grows grows; mount --bind real/shrinks shrinks; "$@"', IN_OWN_MOUNTS);
    expect([tree.read('real/grows'), tree.read('real/shrinks')]).toEqual(['much longer than before\n', 's\n']);
    expect(fs.statSync(tree.path('real/grows')).mode & 0o777).toBe(0o600);
  });

  it('streams a file that is larger than the memory it uses', async () => {
    const tree = treeWith(`
copy: {file.managed: [name: $ROOT/copy, source: $ROOT/large]}
peak: {cmd.run: [name: 'grep VmHWM /proc/$PPID/status']}`);
    const { stdout } = await tree.shell('truncate -s 200M large; echo end >> large; "$@"; cmp large copy');
    const { copy, peak } = byId(JSON.parse(stdout).local);
    expect(copy.result).toBe(true);
    expect(Number(/\d+/.exec(peak.changes.stdout)[0])).toBeGreaterThan(20 * 1024);
    expect(Number(/\d+/.exec(peak.changes.stdout)[0])).toBeLessThan(190 * 1024);
  });

  it('keeps CRLF, a byte order mark and bytes that are not UTF-8 through every edit', async () => {
    const edits = {
      append: ['text: z', 'a=1|b=2|z|'],
      prepend: ['text: z', null],
      replace: ['pattern: nothing, repl: z, append_if_not_found: true', 'a=1|b=2|z|'],
      line: ["mode: replace, match: '1$', content: z", 'z|b=2|'],
      keyvalue: ['key: a, value: 9', 'a=9|b=2|'],
      comment: ["regex: '^a=1$'", '#a=1|b=2|'],
      blockreplace: ['marker_start: <, marker_end: ">", content: z, insert_after_match: a=1', 'a=1|<|z|>|b=2|'],
    };
    const file = (body, top = '') => `\xef\xbb\xbf${top}# caf\xe9 au lait|${body}`.replaceAll('|', '\r\n');
    const tree = treeWith(
      Object.entries(edits)
        .map(([fun, [args]]) => `$ROOT/${fun}: {file.${fun}: [${args}]}\n`)
        .join(''),
    );
    for (const fun in edits) fs.writeFileSync(tree.path(fun), file('a=1|b=2|'), 'latin1');
    await tree.apply();
    for (const [fun, [, body]] of Object.entries(edits))
      expect(tree.read(fun, 'latin1')).toBe(body ? file(body) : file('a=1|b=2|', 'z|'));
    expect(Object.values(await tree.apply()).filter(({ result, changes }) => !result || changes.diff)).toEqual([]);
  });

  it('refuses a copy or a move that would destroy its own source', async () => {
    const tree = treeWith(
      `
copy: {file.copy: [name: $ROOT/data, source: $ROOT/data/only, force: true]}
move: {file.rename: [name: $ROOT/data/only, source: $ROOT/data/only, force: true]}`,
      { 'data/only': 'precious' },
    );
    const { copy, move } = await tree.apply();
    expect([copy.result, move.result, tree.read('data/only')]).toEqual([false, false, 'precious']);
  });

  it('refuses a backup that would take the place of the original', async () => {
    const tree = treeWith(
      `
link: {file.symlink: [name: $ROOT/data/only, target: x, backupname: only, force: true]}
folder: {file.directory: [name: $ROOT/data/only, backupname: $ROOT/data, force: true]}`,
      { 'data/only': 'precious' },
    );
    const { link, folder } = await tree.apply();
    expect([link.result, folder.result, tree.read('data/only')]).toEqual([false, false, 'precious']);
  });

  it('gives up on a pattern that backtracks without end', async () => {
    const edits = {
      replace: 'repl: x, pattern',
      comment: 'regex',
      line: 'mode: delete, match',
      blockreplace: 'insert_after_match',
    };
    const tree = treeWith(
      Object.entries(edits)
        .map(([fun, args]) => `${fun}: {file.${fun}: [name: $ROOT/conf, ${args}: '(a+)+b']}\n`)
        .join(''),
      { conf: `${'a'.repeat(60)}\n` },
    );
    fs.appendFileSync(tree.path('etc/minion'), 'limits: {render_seconds: 1}\n');
    expect(Object.values(await tree.apply())).toMatchObject(
      Object.keys(edits).map(() => ({ result: false, comment: expect.stringContaining('takes too long') })),
    );
  });

  it('keeps the old content in the cache with backup: minion', async () => {
    const tree = treeWith('$ROOT/conf: {file.managed: [contents: new, backup: minion]}', { conf: 'old\n' });
    await tree.apply();
    const folder = `var/cache/salt/minion/file_backup${tree.root}`;
    expect(tree.list(folder).map((name) => tree.read(`${folder}/${name}`))).toEqual(['old\n']);
  });
});

describe('a shared folder', () => {
  asRoot('is given away, cleaned and removed without following its links', async () => {
    const tree = treeWith(
      `
$ROOT/owned: {file.directory: [user: daemon, mode: 777, recurse: [user, mode]]}
$ROOT/cleaned: {file.directory: [clean: true]}
$ROOT/removed: file.absent`,
      { 'outside/secret': 'secret' },
    );
    const before = [fs.statSync(tree.path('outside')), fs.statSync(tree.path('outside/secret'))];
    const { exit } = await tree.shell(`
      for name in owned cleaned removed; do
        mkdir -p $name/sub; ln -s ../../outside $name/sub/folder; ln -s ../outside/secret $name/file; touch "$name/$(printf 'caf\\351')"
      done; "$@"`);
    const after = [fs.statSync(tree.path('outside')), fs.statSync(tree.path('outside/secret'))];
    expect(after.map(({ uid, mode }) => [uid, mode])).toEqual(before.map(({ uid, mode }) => [uid, mode]));
    expect([exit, tree.list('cleaned'), fs.existsSync(tree.path('removed'))]).toEqual([0, [], false]);
    expect(fs.lstatSync(tree.path('owned/file')).uid).not.toBe(0);
  });

  it('keeps through clean what comes from another environment or a slot, or is written through a link', async () => {
    const tree = treeWith(
      `
$ROOT/work/staged: {file.recurse: [source: salt://site, saltenv: dev, clean: true]}
$ROOT/work/slotted: {file.recurse: [source: '__slot__:salt:test.echo(salt://site)', clean: true]}
$ROOT/work/linked/link: {file.managed: [contents: x]}
$ROOT/work/linked: {file.directory: [clean: true]}
$ROOT/work/mistyped: {file.directory: [clean: true]}
mistyped: {file.recurse: [name: $ROOT/work/mistyped, source: salt://sight]}`,
      Object.fromEntries(
        ['states/site/old', 'dev/site/new', 'work/slotted/stray', 'work/linked/real', 'work/mistyped/old'].map(
          (name) => [name, 'x\n'],
        ),
      ),
    );
    fs.writeFileSync(
      tree.path('etc/minion'),
      tree.read('etc/minion').replace('{base:', `{dev: [${tree.path('dev')}], base:`),
    );
    fs.symlinkSync('real', tree.path('work/linked/link'));
    await tree.apply();
    expect(['staged', 'slotted', 'linked', 'mistyped'].map((name) => tree.list(`work/${name}`))).toEqual([
      ['new'],
      ['old'],
      ['link', 'real'],
      ['old'],
    ]);
  });

  it('keeps through clean whatever the plan manages, required or not, earlier or later', async () => {
    const tree = treeWith(
      `
$ROOT/conf/early: {file.managed: [contents: x]}
$ROOT/conf: {file.directory: [clean: true]}
$ROOT/conf/deep/late: {file.managed: [contents: x]}
$ROOT/alias/linked: {file.managed: [contents: x]}
$ROOT/conf/site: {file.recurse: [source: salt://site]}`,
      Object.fromEntries(
        [
          'states/site/page',
          ...['early', 'linked', 'stray', 'deep/late', 'deep/stray', 'site/page', 'site/stray'].map(
            (name) => `conf/${name}`,
          ),
        ].map((name) => [name, 'x\n']),
      ),
    );
    fs.symlinkSync('conf', tree.path('alias'));
    const changed = Object.values(await tree.apply()).filter(({ changes }) => Object.keys(changes).length > 0);
    expect(changed.map(({ changes }) => changes.removed)).toEqual([
      ['deep/stray', 'site/stray', 'stray'].map((name) => tree.path(`conf/${name}`)),
    ]);
  });
});
