export * from './event-metrics.js';
export * from './settings.js';
