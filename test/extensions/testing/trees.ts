import fs from 'node:fs';
import path from 'node:path';
import { REPOSITORY } from '../../support/saltern.js';

const EXAMPLES = path.join(REPOSITORY, 'examples/extensions');

/** The files of one of the example trees, by their paths below `prefix`. */
export function exampleFiles(tree: 'states' | 'python', prefix = ''): Record<string, string> {
  const root = path.join(EXAMPLES, tree);
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(names.map((name) => [prefix + name, fs.readFileSync(path.join(root, name), 'utf8')]));
}

/** A file whose first line imports everything, so that the given lines start at line 2. */
export const extension = (...lines: string[]): string =>
  [
    "import { arg, defineFunction, defineGrains, defineState, failed, pending, satisfied } from 'saltern';",
    ...lines,
  ].join('\n');

export const returning = (name: string, expression: string): string =>
  `export const ${name} = defineFunction({ call: async (_, context) => (${expression}) });`;

export const grains = (expression: string): string =>
  extension(`export default defineGrains({ collect: ({ grains }) => (${expression}) });`);
