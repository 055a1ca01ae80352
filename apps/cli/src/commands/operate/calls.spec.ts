import { expect, it } from '@jest/globals';
import { splitCalls } from './calls.js';

it.each([
  ['a.b', ['x,y'], [['x,y']]],
  ['a.b,c.d', [], [[], []]],
  ['a.b,c.d,e.f', ['cat /proc/cpuinfo,,foo'], [['cat /proc/cpuinfo'], [], ['foo']]],
  ['a.b,c.d', ['x,y', ',', 'k=v', ''], [['x,y'], ['k=v', '']]],
  ['a.b,c.d', [',hi'], [[], ['hi']]],
])('divides the arguments of %s %j as salt does', (functions, words, wanted) => {
  expect(splitCalls(functions, words).map(({ args }) => args)).toEqual(wanted);
});

it('refuses arguments that no function would get', () => {
  expect(() => splitCalls('a.b,c.d', ['1,2,3'])).toThrow('2 functions, and arguments for 3');
});
