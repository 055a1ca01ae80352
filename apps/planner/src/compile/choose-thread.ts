/** How many more calls may be waiting at a subject's own thread than at another. Past that it may be stuck. */
const TOLERATED_BACKLOG = 4;

interface Candidate {
  readonly channel: { readonly unanswered: number };
}

/** The last one again, or else the first of the least busy, whose caches are therefore the warmest. */
export function chooseThread<T extends Candidate>(living: readonly T[], last: T | undefined): T {
  const backlog = ({ channel }: T) => channel.unanswered;
  const idlest = living.reduce((best, each) => (backlog(each) < backlog(best) ? each : best));
  return last && living.includes(last) && backlog(last) <= backlog(idlest) + TOLERATED_BACKLOG ? last : idlest;
}
