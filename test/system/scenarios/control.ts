import type { Scenario } from '../support/scenario.js';

const plain = (covers: string, nature: Scenario['nature'], args = '[]', more: Partial<Scenario> = {}): Scenario => ({
  covers,
  nature,
  sls: `subject:\n  ${covers}: ${args}\n`,
  ...more,
});

const serve = (port: number) =>
  `setsid -f python3 -m http.server -d /etc --bind 127.0.0.1 ${port} </dev/null >/dev/null 2>&1`;
const served = (port: number) =>
  `${serve(port)}; until bash -c ': </dev/tcp/127.0.0.1/${port}' 2>/dev/null; do sleep 0.1; done`;

export const scenarios: Scenario[] = [
  plain('test.nop', 'never-changes'),
  plain('test.succeed_without_changes', 'never-changes'),
  plain('test.succeed_with_changes', 'acts-every-time'),
  plain('test.fail_without_changes', 'fails'),
  plain('test.fail_with_changes', 'fails', '[]', { dryResult: null }),
  plain('test.show_notification', 'never-changes', '[text: hello]'),
  plain('test.configurable_test_state', 'acts-every-time'),
  plain('test.check_pillar', 'fails', '[present: no_such_key]'),
  plain('loop.until_no_eval', 'never-changes', '[name: test.ping, expected: True]', { dryResult: null }),
  plain('http.query', 'never-changes', '[name: "http://127.0.0.1:8301/passwd", match: root]', {
    setup: served(8301),
    dryResult: null,
  }),
  plain('http.wait_for_successful_query', 'never-changes', '[name: "http://127.0.0.1:8302/", status: 200]', {
    setup: serve(8302),
    dryResult: null,
  }),
];
