import { HostError, type FunctionCall, type FunctionSet } from '@saltern/contracts';
import { Dict, encodeWire, sequenceOf, str, type Value } from '@saltern/python';
import type { MineItem, Trees } from '@saltern/queue';
import type { GatheredMine, HostRef } from '../compile/protocol.js';
import { wholePillar, type Workbench } from '../compile/workbench.js';

/** A host writes its own list of functions, and other hosts' compiles wait for them all. */
const LONGEST_GATHERING_MS = 30_000;

interface MineFunction extends Omit<MineItem, 'value'> {
  readonly call: FunctionCall;
}

/** One entry of `mine_functions`: a mapping of keywords, or a list of arguments in which mappings are keywords. */
export function readMineFunction(name: string, definition: Value): MineFunction {
  const items = definition === null ? [] : (sequenceOf(definition) ?? [definition]);
  const kwargs = new Dict(items.flatMap((item) => (item instanceof Dict ? [...item] : [])));
  const take = (keyword: string) => {
    const value = kwargs.get(keyword) ?? undefined;
    kwargs.delete(keyword);
    return value;
  };
  const [fun, readers, type] = [take('mine_function') ?? name, take('allow_tgt'), take('allow_tgt_type') ?? 'glob'];
  const expression = readers === undefined ? undefined : (sequenceOf(readers)?.map(str) ?? str(readers));
  return {
    name,
    call: { fun: str(fun), args: items.filter((item) => !(item instanceof Dict)), kwargs },
    allow: expression === undefined ? undefined : { expression, type: str(type) },
  };
}

/** Runs the `mine_functions` of a host's configuration and pillar. One that fails does not stop the others. */
export async function gatherMine(
  bench: Workbench,
  host: HostRef,
  trees: Trees,
  functions: FunctionSet,
): Promise<GatheredMine> {
  const site = await bench.site(host, trees, functions);
  if (site.host.opts.get('mine_enabled') === false) return { items: [], failed: [] };
  const pillar = await wholePillar(site);
  const sources = [pillar, site.host.opts].map((source) => source.get('mine_functions'));
  const definitions = new Dict(sources.flatMap((source) => (source instanceof Dict ? [...source] : [])));
  const items: MineItem[] = [];
  const failed: string[] = [];
  const giveUpAt = Date.now() + LONGEST_GATHERING_MS;
  for (const [name, definition] of definitions) {
    const { call, ...item } = readMineFunction(str(name), definition);
    try {
      if (Date.now() > giveUpAt) throw new HostError('No time is left');
      const request = { host: host.id, trees, call: encodeWire(call), pillar: encodeWire(pillar) };
      items.push({ ...item, value: await bench.main.call('askForMine', request) });
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      failed.push(item.name);
    }
  }
  return { items, failed };
}
