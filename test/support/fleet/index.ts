export * from '../until.mjs';
export * from './fleet.js';
export * from './free-port.js';
export * from './processes.js';
export * from './redis-server.js';
export * from './saltern.js';
export * from './scratch.js';
export * from './states.js';
