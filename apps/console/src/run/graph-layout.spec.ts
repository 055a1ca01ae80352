import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { edgesAmong, layOut, lineage } from './graph-layout.js';

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

test('gives each state a place of its own, below all that it waits for', () => {
  const state = fc.nat(29);
  const link = fc.record({ kind: fc.constantFrom('require', 'watch'), owners: state, targets: state });
  const property = fc.property(fc.array(link, { maxLength: 60 }), (links) => {
    const states = new Set(range(0, 30));
    const edges = edgesAmong({ groups: range(0, 30).map((number) => [number]), links }, states);
    const cells = layOut(states, edges);
    expect(new Set(Array.from(cells.values(), ({ row, column }) => `${row} ${column}`)).size).toBe(30);
    expect(edges.filter(({ from, to }) => cells.get(from).row >= cells.get(to).row)).toEqual([]);
  });
  fc.assert(property, { seed: 8 });
});

test('takes only the nearest forebears and descendants from a large graph', () => {
  const groups = [range(0, 50_000), range(50_000, 100_000), [100_000], [7]];
  const links = [
    { kind: 'require', owners: 1, targets: 0 },
    { kind: 'watch', owners: 2, targets: 3 },
    { kind: 'require', owners: 2, targets: 3 },
  ];
  const near = lineage({ groups, links }, [100_000], 3);
  expect(edgesAmong({ groups, links }, near)).toEqual([{ from: 7, to: 100_000, kind: 'watch, require' }]);
  expect([...lineage({ groups, links }, [8], 3)]).toEqual([8, 50_000, 50_001]);
});
