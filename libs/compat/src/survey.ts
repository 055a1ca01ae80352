import path from 'node:path';
import type { Config, FileServer, TreeFile } from '@saltern/contracts';
import { findFunction } from '@saltern/engine';
import { FileRoots } from '@saltern/render';
import { builtInStates } from '@saltern/states';
import { Tally, type Survey } from './tally.js';
import { TreeSurvey } from './tree-survey.js';
import { Tree } from './tree.js';
import type { Catalogue, Use } from './use.js';

export interface SurveyOptions {
  readonly config: Config;
  /** Without them, every environment is read. */
  readonly saltenv?: string;
  readonly pillarenv?: string;
}

const PYTHON_MODULE = /^(_[^/]+)\/.*\.(?:py|pyx|zip)$/;

const catalogue: Catalogue = {
  state: (name) => (Object.hasOwn(builtInStates, name) ? builtInStates[name] : undefined),
  function: findFunction,
};

/** Finds what the state and pillar trees use, and whether Saltern has it. Nothing in them is run. */
export async function surveyTrees({ config, saltenv, pillarenv }: SurveyOptions): Promise<Survey> {
  const tally = new Tally();
  const read = async (server: FileServer, only: string | undefined, skips: (file: TreeFile) => boolean) => {
    const envs = only === undefined ? server.environments() : [only];
    return Promise.all(envs.map((env) => Tree.read(server, env, config.opts, skips)));
  };
  for (const tree of await read(new FileRoots(config.fileRoots, config.opts), saltenv, isPillarOf(config))) {
    tally.add(pythonModules(tree));
    new TreeSurvey(tree, catalogue, tally).run('states');
  }
  for (const tree of await read(new FileRoots(config.pillarRoots), pillarenv, () => false)) {
    new TreeSurvey(tree, catalogue, tally).run('pillar');
  }
  return tally.survey();
}

/** A pillar tree may lie inside the state tree. */
function isPillarOf({ fileRoots, pillarRoots }: Config): (file: TreeFile) => boolean {
  const folders = (roots: Config['fileRoots']) => [...roots.values()].flat().map((root) => path.join(root, '/'));
  const inner = folders(pillarRoots).filter((folder) => !folders(fileRoots).some((root) => root.startsWith(folder)));
  return ({ shownAs }) => inner.some((folder) => shownAs.startsWith(folder));
}

function pythonModules({ files }: Tree): Use[] {
  return [...files.values()].flatMap(({ path: file, shownAs }): Use[] => {
    const folder = PYTHON_MODULE.exec(file)?.[1];
    if (folder === undefined || file.endsWith('/__init__.py')) return [];
    return [
      { kind: 'python-module', name: folder, support: 'unsupported', origin: { path: shownAs, line: 1, column: 1 } },
    ];
  });
}
