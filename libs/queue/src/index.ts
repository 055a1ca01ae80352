export * from './link/index.js';
export * from './stores/index.js';
