import { expect, test } from '@jest/globals';
import { standingAfter } from './standing.js';

test.each([
  ['real failure, dry success', true],
  ['real failure, dry failure, dry success', true],
  ['real failure, dry success, real success', false],
  ['real success, dry failure', true],
  ['real success, dry failure, dry success', false],
])('after %s, failing is %s', (history, failing) => {
  const standing = history.split(', ').reduce((last, step) => {
    const rollout = { id: 'r', function: 'state.apply', trigger: 'api', test: step.startsWith('dry') };
    return standingAfter(rollout, { host: 'web1' }, { succeeded: step.endsWith('success') }, last, 0);
  }, undefined);
  expect(standing.failing).toBe(failing);
});
