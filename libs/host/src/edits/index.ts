export * from './add-lines.js';
export * from './block.js';
export * from './comment.js';
export * from './line.js';
export * from './replace.js';
export { containsMatch, regexFlags } from './search.js';
export * from './text-file.js';
