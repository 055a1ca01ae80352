// A program of the package's user. It is given a configuration folder and the folder of the installed package.
import * as saltern from 'saltern';
import { arg, check, compile, defineFunction, defineState, pending, satisfied, type TreeOptions } from 'saltern';

declare const process: { argv: string[] };
declare const console: { log(text: string): void };

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false;

defineState({
  parameters: { port: arg.integer.required(), mode: arg.choice('a', 'b').optional() },
  check({ name, port, mode }, { host }) {
    true satisfies Same<[typeof name, typeof port, typeof mode], [string, number, 'a' | 'b' | undefined]>;
    true satisfies Same<keyof typeof host, 'query'>;
    if (port > 0) return satisfied(name);
    return pending({
      comment: name,
      changes: { port },
      apply: async (writable) => ({ result: (await writable.run({ argv: [name] })).exitCode === 0, comment: '' }),
    });
  },
});

defineFunction({ call: (_, { salt }) => salt('test.ping') });

const [configDir, installed] = process.argv.slice(2);
const tree: TreeOptions = { configDir, fileRoots: [`${installed}/examples/extensions/states`], id: 'web1' };
const { states } = await compile({ ...tree, grains: { role: 'web' }, pillar: { flag_file: '/flag' } });
const { ok, problems } = await check({ ...tree, grains: {}, sls: ['maintenance'] });

console.log(
  JSON.stringify({
    exports: Object.keys(saltern),
    states: states.map((state) => [state.function, state.name, state.arguments, state.place?.line]),
    problems: problems.map(({ severity, place, text }) => [
      ok,
      severity,
      place?.path.split('/').at(-1),
      place?.line,
      text.includes('> 3 |'),
    ]),
  }),
);
