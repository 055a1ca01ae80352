import { tagOf, type StateResult } from '@saltern/contracts';
import type { Group, Plan } from '@saltern/plan';
import type { RunGraph } from '@saltern/queue';

/** A plan's requisites, as kept with its run. Sides are shared, because a wildcard on both would otherwise be squared. */
export interface StoredLinks {
  /** Tags. */
  readonly groups: readonly (readonly string[])[];
  readonly links: RunGraph['links'];
}

export function linksOf(plan: Plan): StoredLinks {
  const groups = new Map<Group, number>();
  const numberOf = (group: Group) => groups.get(group) ?? groups.set(group, groups.size).size - 1;
  const links = plan.links.map(({ kind, owners, targets }) => ({
    kind,
    owners: numberOf(owners),
    targets: numberOf(targets),
  }));
  return { groups: Array.from(groups.keys(), (group) => group.map(tagOf)), links };
}

/** States go by their run numbers, since a tag can hold a pillar value. */
export function graphOf({ groups, links }: StoredLinks, results: readonly StateResult[]): RunGraph {
  const runNumbers = new Map(results.map(({ tag, runNumber }) => [tag, runNumber]));
  return { groups: groups.map((tags) => tags.flatMap((tag) => runNumbers.get(tag) ?? [])), links };
}
