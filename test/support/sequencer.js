/** Starts the tests with real processes first. Jest would go by file size, and leave the slowest to run alone at the end. */
export default class Sequencer {
  sort(tests) {
    const rank = ({ path }) => [/conformance|convergence/, /\/test\//, /./].findIndex((pattern) => pattern.test(path));
    return tests.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
