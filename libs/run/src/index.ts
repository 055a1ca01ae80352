export * from './options.js';
export * from './run-plan.js';
