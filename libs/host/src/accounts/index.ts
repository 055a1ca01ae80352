export * from './groups.js';
export * from './shadow.js';
export { gecosParameters } from './user-functions.js';
export * from './users.js';
