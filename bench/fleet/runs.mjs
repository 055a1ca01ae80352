// Times commands that print `{ host: return }` as JSON. A time counts only if every host gave the expected return.

export const isPong = (value) => value === true;

export const succeeded = (size) => (states) =>
  Object.values(states).filter((state) => state.result === true).length === size;

export const unchanged = (size) => (states) =>
  succeeded(size)(states) && Object.values(states).every(({ changes }) => Object.keys(changes).length === 0);

export function checkReturns({ stdout, stderr }, hosts, isExpected) {
  const returns = stdout.startsWith('{') ? JSON.parse(stdout) : {};
  const wrong = hosts.filter((host) => !(host in returns && isExpected(returns[host])));
  if (wrong.length === 0) return;
  const example = JSON.stringify(returns[wrong[0]])?.slice(0, 500) ?? stderr.slice(-500);
  throw new Error(`${wrong.length} of ${hosts.length} hosts did not return what they should. ${wrong[0]}: ${example}`);
}

/** `command` resolves to what it printed. */
export async function secondsOf(command, hosts, isExpected) {
  const began = performance.now();
  const printed = await command();
  const seconds = (performance.now() - began) / 1000;
  checkReturns(printed, hosts, isExpected);
  return seconds;
}

export const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];

export async function medianOf(times, measure) {
  const figures = [];
  while (figures.length < times) figures.push(await measure());
  return percentile(figures, 0.5);
}

export const hostNames = (count) => Array.from({ length: count }, (_, index) => `host${index + 1}`);

export const runOnAll = (fleet, ...words) => fleet.cli('run', '--out', 'json', '--static', '*', ...words);
