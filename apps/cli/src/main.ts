import { Command } from 'commander';
import { register as inspect } from './commands/inspect/index.js';
import { register as operate } from './commands/operate/index.js';
import { register as serve } from './commands/serve/index.js';

const program = new Command('saltern').enablePositionalOptions();
for (const register of [inspect, operate, serve]) register(program);
await program.parseAsync();
