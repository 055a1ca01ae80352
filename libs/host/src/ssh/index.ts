export * from './key-file.js';
export * from './known-hosts.js';
export * from './public-key.js';
