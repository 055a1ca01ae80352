import { afterEach, it } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { byId } from '../support/fleet/states.js';
import { execute, localTree } from '../support/saltern.js';

const isRoot = process.geteuid() === 0;

export const asRoot = isRoot ? it : it.skip;
export const withMounts = isRoot && spawnSync('unshare', ['--mount', 'true']).status === 0 ? it : it.skip;

const trees = [];
afterEach(() => trees.splice(0).forEach((tree) => tree.remove()));

/** A scratch tree whose one SLS file is `sls`. Paths are relative to its root. */
export function treeWith(sls, files = {}) {
  const tree = localTree({ 'states/demo.sls': sls, ...files });
  trees.push(tree);
  const path = (name) => `${tree.root}/${name}`;
  return {
    ...tree,
    path,
    read: (name, encoding = 'utf8') => fs.readFileSync(path(name), encoding),
    list: (name) => fs.readdirSync(path(name)).sort(),
    /** Runs a script in the root. In it, `"$@"` applies the tree. */
    shell: (script, prefix = []) =>
      execute([...prefix, 'sh', '-ec', script, 'sh', ...tree.words(['--out', 'json', 'state.apply', 'demo'])], {
        cwd: tree.root,
      }),
    apply: async (...args) => byId(await tree.json('state.apply', 'demo', ...args)),
  };
}
