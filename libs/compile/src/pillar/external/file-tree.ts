import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { withOptions } from '@saltern/config';
import { arg, type ArgumentsOf } from '@saltern/contracts';
import { deeper } from '@saltern/diagnostics';
import { Dict, fnmatch, sequenceOf, str, isTruthy, type Value } from '@saltern/python';
import { isFile, isFolder, isLink, listFolder, readBytes } from '@saltern/host/files';
import { copyData, decodeSource, renderSource, updateData } from '@saltern/render';
import { matchesTarget, targetHostOf } from '../../match/target.js';
import { textSetting } from '../../settings.js';
import { externalFailure, plainIdOf, settingsOf, type ExternalContext, type ExternalPillar } from './context.js';

const PARAMETERS = {
  root_dir: arg.text.required('The folder that holds hosts/ and nodegroups/'),
  follow_dir_links: arg.flag.default(false, 'Follow symbolic links to folders'),
  debug: arg.flag.default(false, 'Has no effect'),
  keep_newline: arg.any.default(false, 'Keep the final newline: of every file, or of those that match a list of globs'),
  render_default: arg.text.optional('The renderers for a template without a #! line'),
  renderer_blacklist: arg.list.optional('Renderers that templates may not use'),
  renderer_whitelist: arg.list.optional('The only renderers that templates may use'),
  template: arg.flag.default(false, 'Render each file'),
};

type Settings = ArgumentsOf<typeof PARAMETERS>;

/** Folders become mappings and files their values: first those of the host's node groups, then its own. */
export const fileTree: ExternalPillar = async (context) => {
  const settings = settingsOf(context, PARAMETERS);
  const pillar = new Dict();
  for (const root of rootsOf(context, settings)) {
    for (const folder of foldersOfHost(context, root).filter(isFolder)) {
      const data = await readFolder(context, settings, folder);
      context.layers.push({ data, under: [], source: `file_tree, from ${folder}`, origin: context.origin });
      updateData(pillar, copyData(data));
    }
  }
  return pillar;
};

function rootsOf(context: ExternalContext, { root_dir: root }: Settings): string[] {
  const { config } = context.minion;
  const pillarenv = textSetting(config, 'pillarenv');
  if (!path.isAbsolute(root) && pillarenv === undefined) {
    throw externalFailure(context, `'${root}' is relative to the folders of pillarenv, which is not set`);
  }
  const bases = path.isAbsolute(root) ? ['/'] : (config.pillarRoots.get(pillarenv ?? '') ?? []);
  const roots = bases.map((base) => path.resolve(base, root)).filter(isFolder);
  if (roots.length === 0) throw externalFailure(context, `there is no folder '${root}'`);
  return roots;
}

function foldersOfHost(context: ExternalContext, root: string): string[] {
  const host = targetHostOf(context.minion);
  const groups = Array.from(host.nodegroups.keys(), str).sort();
  const own = groups.filter((expression) => matchesTarget({ expression, type: 'nodegroup' }, host));
  return [...own.map((group) => path.join(root, 'nodegroups', group)), path.join(root, 'hosts', plainIdOf(context))];
}

async function readFolder(context: ExternalContext, settings: Settings, top: string): Promise<Dict> {
  const data = new Dict();
  const waiting = [{ folder: top, into: data, depth: 0 }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    for (const name of listFolder(next.folder)) {
      const full = path.join(next.folder, name);
      if (isFile(full)) next.into.set(name, await readValue(context, settings, full, path.relative(top, full)));
      else if (!isFolder(full)) throw externalFailure(context, `${full} is neither a file nor a folder`);
      else {
        const into = new Dict();
        next.into.set(name, into);
        if (settings.follow_dir_links || !isLink(full)) waiting.push({ folder: full, into, depth: deeper(next.depth) });
      }
    }
  }
  return data;
}

async function readValue(context: ExternalContext, settings: Settings, file: string, relative: string): Promise<Value> {
  const whole = Buffer.from(readBytes(file) ?? []);
  const bytes = whole.at(-1) === 0x0a && !keepsNewline(settings, relative) ? whole.subarray(0, -1) : whole;
  const { minion } = context;
  // Salt gives bytes, which become text on their way from a master, and stay bytes without one.
  const masterless = minion.config.opts.get('__cli') === 'salt-call';
  if (!settings.template) return !masterless && isUtf8(bytes) ? bytes.toString() : bytes;
  const { renderer_blacklist, renderer_whitelist, render_default: renderer } = settings;
  const config = withOptions(minion.config, { renderer_blacklist, renderer_whitelist });
  return renderSource({ ...minion, config }, decodeSource(bytes, file, true), { env: 'base', secret: true, renderer });
}

/** Salt matches a file at the top as `./name`. */
function keepsNewline({ keep_newline: keep }: Settings, relative: string): boolean {
  const shown = relative.includes('/') ? relative : `./${relative}`;
  return sequenceOf(keep)?.some((pattern) => fnmatch(shown, str(pattern))) ?? isTruthy(keep);
}
