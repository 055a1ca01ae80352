import type { Config, FunctionCall, Minion } from '@saltern/contracts';
import { hasErrors } from '@saltern/diagnostics';
import { collectGrains } from '@saltern/host/grains';
import { deepCopy, Dict, type Eventually, type Value } from '@saltern/python';
import { compileCall, type Compiled } from './compile-call.js';
import { minionOf, optionsFor, pillarAt, type CallSettings, type CompileSite } from './compile-site.js';
import { localSite } from './local.js';

export interface InspectOptions extends CallSettings {
  readonly config: Config;
  /** On top of this machine's grains. */
  readonly grains?: Dict;
  /** Absent for the highstate. */
  readonly sls?: readonly string[];
  /** Stands in for the host, or throws `HostError`, whenever a template calls a host function. */
  readonly askHost: (call: FunctionCall) => Eventually<Value>;
}

export interface Inspection extends Compiled {
  /** Over the state tree. */
  readonly minion: Minion;
  /** When it did not, no state was compiled. */
  readonly pillarCompiled: boolean;
}

function inspectionSite({ config, grains = new Dict(), askHost }: InspectOptions): CompileSite {
  const allGrains = new Dict([...collectGrains(config), ...deepCopy(grains)]).set('id', config.id);
  return localSite(config, allGrains, (_, call) => askHost(call), true);
}

/** The minion that `compilePillar` takes, for a caller that wants more of it than the data. */
export function pillarMinionFor(options: InspectOptions): Minion {
  const site = inspectionSite(options);
  return minionOf(site, site.pillars, new Dict(), optionsFor({ test: options.test }));
}

/** Compiles and validates as the planner would, without touching a machine. */
export async function inspectTree(options: InspectOptions): Promise<Inspection> {
  const site = inspectionSite(options);
  const { pillar, problems } = await pillarAt(site, options);
  const minion = minionOf(site, site.states, pillar, optionsFor(options));
  if (hasErrors(problems)) return { problems, chunks: [], minion, pillarCompiled: false };
  const compiled = await compileCall(
    { action: 'run', queue: false, sls: options.sls, saltenv: options.saltenv },
    minion,
    true,
  );
  return { ...compiled, problems: [...problems, ...compiled.problems], minion, pillarCompiled: true };
}
