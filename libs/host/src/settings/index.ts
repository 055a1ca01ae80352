export * from './alternatives.js';
export * from './debconf.js';
export * from './locale.js';
export * from './sysctl.js';
export * from './timezone.js';
