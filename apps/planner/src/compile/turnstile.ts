/** Lets a bounded number of tasks compute at once, and a larger number be under way. The lanes take turns. */
export class Turnstile {
  private readonly lanes = new Map<string, (() => void)[]>();
  private underWay = 0;
  private waiting = 0;

  constructor(private readonly most: { readonly computing: number; readonly underWay: number }) {}

  async run<T>(lane: string, task: () => Promise<T>): Promise<T> {
    await new Promise<void>((enter) => {
      const queue = this.lanes.get(lane) ?? [];
      queue.push(enter);
      this.lanes.set(lane, queue);
      this.admit();
    });
    try {
      return await task();
    } finally {
      this.underWay -= 1;
      this.admit();
    }
  }

  /** A task that waits for something else gives up its place meanwhile. */
  async whileWaiting<T>(wait: Promise<T>): Promise<T> {
    this.waiting += 1;
    this.admit();
    try {
      return await wait;
    } finally {
      this.waiting -= 1;
    }
  }

  private admit(): void {
    // A lane that is put back goes to the end of the map, where this loop comes to it again.
    for (const [lane, queue] of this.lanes) {
      if (this.underWay >= this.most.underWay || this.underWay - this.waiting >= this.most.computing) return;
      this.underWay += 1;
      queue.shift()?.();
      this.lanes.delete(lane);
      if (queue.length > 0) this.lanes.set(lane, queue);
    }
  }
}
