import type { TreeModules } from './tree-modules.js';

/** Far more than one thread compiles at once. */
const HOSTS_KEPT = 100;

/**
 * The tree's modules, loaded afresh for each host. One process serves the pillar of a whole fleet, and a variable that
 * caches a secret for one host must not answer for the next.
 */
export class Instances {
  private readonly byHost = new Map<string, TreeModules>();
  private readonly first: TreeModules;

  constructor(private readonly create: () => TreeModules) {
    this.first = create();
  }

  /** Work for no host shares with the first host, so that a process with only one runs each file once. */
  of(host?: string): TreeModules {
    if (host === undefined) return this.first;
    const modules = this.byHost.get(host) ?? (this.byHost.size === 0 ? this.first : this.create());
    this.byHost.set(host, modules);
    const [oldest] = this.byHost.keys();
    if (oldest !== undefined && this.byHost.size > HOSTS_KEPT) this.byHost.delete(oldest);
    return modules;
  }
}
