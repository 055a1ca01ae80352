export type * from './api.js';
export { createEnvironment } from './environment.js';
export { TemplateError } from './runtime/problems.js';
export { isUndefined, requireDefined } from './runtime/undefined.js';
export { withSite } from './builtins/define.js';
export { globalFunction } from './builtins/globals.js';
export { htmlSafeJson } from './builtins/html.js';
export { prettyPrint } from './builtins/pprint.js';
export { wrapText } from './builtins/wrap.js';
