export { compileRegex, escapeRegex, type PyMatch, type PyRegex, type Replacement } from './regex.js';
export { RegexFlag } from './syntax.js';
export { guardedMatch, matchesPattern } from './guard.js';
