import type { RolloutView } from '@saltern/queue';
import type { Command } from 'commander';
import { reportFailure } from '../../report-failure.js';
import { withApiOptions, type ApiOptions } from './api-options.js';
import { ApiClient, ApiError } from './client.js';
import { Follower, withFollowFlags, type FollowFlags } from './follow.js';
import { blameFlag, rolloutRequest, withRolloutFlags } from './rollout-flags.js';
import { examples, printJson } from './table.js';

export interface StartFlags extends ApiOptions, FollowFlags {
  readonly async?: boolean;
  readonly idempotencyKey?: string;
}

/** The API's status, and Salt's exit code, for a target that matches nothing. */
const NO_MATCH = { status: 422, exitCode: 2 };

export function withStartFlags(command: Command): Command {
  return withFollowFlags(withApiOptions(command))
    .option('--async', "print the rollout's ID and return at once")
    .option('--idempotency-key <key>', 'start nothing if this key has been used; follow the rollout that it started');
}

/** Posts a request that starts a rollout, and then follows that. */
export async function startRollout(path: string, body: unknown, flags: StartFlags): Promise<void> {
  const client = ApiClient.open(flags);
  const follower = new Follower(client, flags);
  const headers =
    flags.idempotencyKey === undefined ? undefined : { 'idempotency-key': encodeURI(flags.idempotencyKey) };
  let rollout: RolloutView;
  try {
    rollout = await client.send<RolloutView>('POST', path, { body, headers }).catch(blameFlag);
  } catch (error) {
    reportFailure(error);
    if (error instanceof ApiError && error.status === NO_MATCH.status) process.exitCode = NO_MATCH.exitCode;
    return;
  }
  if (!flags.async) await follower.follow(rollout.id);
  else if ((flags.out ?? flags.output) === 'json') printJson(rollout);
  else process.stdout.write(`Started the rollout with job ID: ${rollout.id}\n`);
}

export function registerRun(program: Command): void {
  const command = program
    .command('run')
    .description('run states or a function on the hosts that a target selects, as salt does')
    .argument('<target>', 'a glob of host IDs, unless a flag says otherwise')
    .argument('<function>', 'such as state.apply, test.ping or cmd.run')
    .argument('[arguments...]', 'values and KEY=VALUE pairs, read as YAML');
  withStartFlags(withRolloutFlags(command))
    .option('-t, --timeout <seconds>', 'for scripts written for salt; a host that is online is waited for in any case')
    .option('-l, --log-level <level>', 'for scripts written for salt; this command keeps no log')
    .addHelpText(
      'after',
      examples(
        "saltern run '*' test.ping",
        "saltern run 'web*' state.apply nginx test=True",
        "saltern run -G os:Debian cmd.run 'uptime' --out json --static",
        "saltern run 'web*' state.apply --waves 1,10%,100% --health nginx.check --approval",
        `saltern run -L db1,db2 state.apply app pillar='{"version": "2.1"}' -b 1 --wait-offline 30m`,
      ),
    )
    .action((target: string, fun: string, args: string[], flags: StartFlags) =>
      startRollout('/v1/rollouts', rolloutRequest(target, fun, args, flags), flags),
    );
}
