import { afterEach, expect, it, jest } from '@jest/globals';
import { HostDirectory } from '../hosts/host-directory.js';
import { RolloutDriver } from './rollout-driver.js';
import { RolloutState } from './rollout-state.js';

afterEach(() => void jest.restoreAllMocks());

it("compiles a rollout that it takes over with a host's latest grains, however large the fleet", async () => {
  let profileHash = 'earlier';
  const list = async () => Array.from({ length: 3000 }, (_, n) => ({ id: `web${n}`, online: true, profileHash }));
  const directory = new HostDirectory({ hosts: { list }, timings: { offlineMs: 30_000 } });
  const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
  await directory.now();
  profileHash = 'latest';
  clock.mockReturnValue(5000);

  const state = RolloutState.begin({ id: '1', strategy: {} }, ['web1']);
  const stopping = new AbortController();
  const compile = jest.fn(async () => stopping.abort());
  const head = async () => ({ revision: state.revision, controls: {} });
  const driver = new RolloutDriver({
    state,
    directory,
    assignment: {},
    lease: { commit: async () => undefined },
    stores: { changes: { listen: () => () => undefined }, rollouts: { head } },
    work: { compile },
    signal: stopping.signal,
  });

  await expect(driver.drive()).rejects.toThrow('aborted');
  expect(compile.mock.calls.map(([, host]) => host)).toEqual([{ id: 'web1', profileHash: 'latest' }]);
});
