/** Injection tokens for what has no class of its own. */
export const CONFIG_SOURCE = Symbol('ConfigSource');
export const SETTINGS = Symbol('WorkerSettings');
export const LOG = Symbol('Log');
export const EXECUTOR = Symbol('Executor');
