export type { ServiceAction, ServiceStatus } from './backend.js';
export { serviceFunctions } from './functions.js';
export { serviceParameters } from './parameters.js';
export { Service, type ServiceOptions } from './service.js';
export { isMasked, setMasked } from './systemd.js';
export { hasInitScript } from './sysv.js';
