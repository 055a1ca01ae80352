export * from './functions.js';
export * from './variables.js';
