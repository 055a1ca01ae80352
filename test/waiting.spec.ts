import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { byId } from './support/fleet/states.js';
import { localTree } from './support/saltern.js';

const requests = [];
const server = createServer((request, response) => {
  requests.push(request.url);
  const isReady = request.url !== '/slow' || requests.filter((url) => url === '/slow').length > 2;
  response.writeHead(isReady ? 200 : 503).end(isReady ? 'phase: Succeeded' : 'starting');
});
let tree;

beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  tree = localTree({
    'states/wait.sls': `
becomes-ready:
  http.wait_for_successful_query: [name: "${url}/slow", status: 200, match: Succeeded, request_interval: 0]
by-pattern:
  http.query: [name: "${url}/", status: '^2', status_type: pcre, match: 'phase: S\\w+', match_type: pcre]
wrong-text:
  http.wait_for_successful_query: [name: "${url}/", match: Failed, wait_for: 0]
counts-up:
  loop.until_no_eval:
    - name: cmd.shell
    - args: ['echo . >> $ROOT/count; wc -l < $ROOT/count']
    - expected: '3'
    - period: 0
never-equal:
  loop.until_no_eval: [name: test.echo, kwargs: {text: a}, expected: b, timeout: 0]
`,
  });
});

afterAll(() => {
  server.close();
  tree.remove();
});

test('a dry run sends no request and waits for nothing', async () => {
  const results = Object.values(await tree.json('state.apply', 'wait', 'test=True'));
  expect([results.map(({ result }) => result), requests]).toEqual([Array(5).fill(null), []]);
});

test('a run repeats until the answer is right, and says what it last saw when it gives up', async () => {
  expect(byId(await tree.json('state.apply', 'wait'))).toMatchObject({
    'becomes-ready': { result: true, comment: expect.stringContaining('(request 3)') },
    'by-pattern': { result: true },
    'wrong-text': { result: false, comment: expect.stringContaining("does not match 'Failed'") },
    'counts-up': { result: true, comment: expect.stringContaining('at call 3') },
    'never-equal': { result: false, comment: expect.stringContaining("The last gave 'a'") },
  });
});
