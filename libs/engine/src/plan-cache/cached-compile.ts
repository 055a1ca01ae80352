import type { Minion } from '@saltern/contracts';
import { GuardTrip, hasErrors, limits, type Origin, type Place, type Problem } from '@saltern/diagnostics';
import { decodePlan, encodePlan, type Plan } from '@saltern/plan';
import { encodeWire, noteUnrepeatable, PyError } from '@saltern/python';
import { decodeSource } from '@saltern/render';
import { compileCall } from '../compile-call.js';
import type { Planned } from '../prepare.js';
import { Interview, type Reading } from '../sharing/questions.js';
import { Recording } from '../sharing/recording.js';
import type { StateCall } from '../state-call.js';
import { PlanFolder } from './plan-folder.js';
import { reread, WatchedTree, type TreeReading } from './tree-readings.js';

export interface PlanCache {
  readonly folder: string;
  /** Differs for each build of the program, since another might plan differently. */
  readonly build: string;
}

/** The first line of an entry. The plan follows it. */
interface Evidence {
  readonly host: readonly Reading[];
  readonly tree: readonly TreeReading[];
  readonly problems: readonly Problem[];
}

/** `compileCall`, unless an earlier run has left a plan, and the host and the tree still agree on all that it read. */
export async function compileWithCache(
  cache: PlanCache,
  call: StateCall,
  minion: Minion,
  strict: boolean,
): Promise<Planned<Plan>> {
  // A tree's own state functions may import any file.
  if (call.action !== 'run' || call.single || minion.states) return compileCall(call, minion, strict);
  const folder = new PlanFolder(cache.folder);
  const key = encodeWire([cache.build, { ...limits }, call, strict]);
  const entry = folder.read(key);
  const kept = entry === undefined ? undefined : await recall(entry, minion);
  return kept ?? compileAndKeep(call, minion, strict, (text) => folder.write(key, text));
}

async function recall(entry: string, minion: Minion): Promise<Planned<Plan> | undefined> {
  const end = entry.indexOf('\n');
  const { host, tree, problems } = JSON.parse(entry.slice(0, end)) as Evidence;
  const interview = new Interview(minion, Infinity);
  if (!host.every(({ question, answer }) => interview.ask(question) === answer)) return undefined;
  const contents = await reread(minion.files, tree);
  return contents && { problems, plan: decodePlan(entry.slice(end + 1), (place) => spanIn(contents, place)) };
}

/** So that a state that fails can still show its lines. */
function spanIn(contents: ReadonlyMap<string, Uint8Array>, place: Place): Origin {
  const bytes = contents.get(place.path);
  if (!bytes) return place;
  const file = decodeSource(bytes, place.path);
  return { file, offset: file.offsetOf(place) };
}

async function compileAndKeep(call: StateCall, minion: Minion, strict: boolean, keep: (entry: string) => void) {
  const files = new WatchedTree(minion.files);
  // A kept plan would log nothing.
  const log: Minion['log'] = (level, message) => (noteUnrepeatable(), minion.log(level, message));
  const recording = new Recording({ ...minion, files, log }, new Interview(minion, Infinity));
  const compiled = await compileCall(call, recording.minion, strict);
  const { plan, problems } = compiled;
  const host = recording.finish();
  const text = host && plan && !hasErrors(problems) ? encodeIfData(plan) : undefined;
  if (host && text) keep(`${JSON.stringify({ host, tree: files.readings, problems } satisfies Evidence)}\n${text}`);
  return compiled;
}

function encodeIfData(plan: Plan): string | undefined {
  try {
    return encodePlan(plan);
  } catch (error) {
    if (error instanceof PyError || error instanceof GuardTrip) return undefined;
    throw error;
  }
}
