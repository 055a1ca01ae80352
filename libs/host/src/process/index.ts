export { commaList, hasCredentials, operand, withoutCredentials } from './arguments.js';
export { failureOf, queryChecked, runChecked } from './checked.js';
export { createHost, type HostOptions } from './host.js';
export { closeIdlePipes } from './pipes.js';
export { endProcessGroup } from './process-group.js';
export { isExecutable, which } from './which.js';
