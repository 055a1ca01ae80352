import { ServiceUnavailableException } from '@nestjs/common';
import type { Stores } from '@saltern/queue';

/** A command would wait for Redis, and might then start a rollout long after its caller had given up. */
export function requireRedis({ connected }: Stores): void {
  if (!connected) throw new ServiceUnavailableException('The planner cannot reach Redis for now');
}
