// What npm runs in a checkout, before packing it, and in the clone that it makes to install from a git URL.
//
// Under `npm install -g URL`, the npm that should install the clone's packages inherits -g. It installs none, and links
// the clone into the global folder instead. The outer npm then runs this script again, unpacks the result through that
// link, and deletes the clone.
import fs from 'node:fs';
import path from 'node:path';
import { build, ensurePackages, root } from './checkout.mjs';

const { npm_config_global_prefix: prefix = '', _PACOTE_NO_PREPARE_: isInnerNpm } = process.env;

/** Puts back the empty folder that the outer npm is about to fill. */
function undoGlobalLink() {
  const installed = path.join(prefix, 'lib/node_modules/saltern');
  const isClone = /\/_cacache\/tmp\/git-clone[^/]+$/.test(root);
  if (!isClone || !fs.existsSync(installed) || fs.realpathSync(installed) !== root) return;
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}

const canBuild = fs.existsSync(path.join(root, 'node_modules/esbuild'));
if (canBuild || !isInnerNpm) {
  undoGlobalLink();
  if (!canBuild) ensurePackages();
  build();
  await import('./declarations.mjs');
}
