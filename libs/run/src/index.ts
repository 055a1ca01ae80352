export * from './argument-problems.js';
export * from './options.js';
export * from './run-plan.js';
export { holdsSlot } from './slots.js';
