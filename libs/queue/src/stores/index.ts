export * from './event-stream.js';
export type * from './fleet-event.js';
export { StoredVersionError } from './record.js';
export * from './rollout.js';
export * from './snapshot.js';
