export { matchFunctions } from './match/functions.js';
export { compileTarget, matchesTarget } from './match/target.js';
export * from './match/types.js';
