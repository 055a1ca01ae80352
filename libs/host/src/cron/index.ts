export * from './crontab.js';
export * from './spool.js';
