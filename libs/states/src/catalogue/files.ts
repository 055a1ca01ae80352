import type { StateSet } from '@saltern/contracts';
import { accumulated } from '../file/accumulated.js';
import { copy, rename } from '../file/copy.js';
import { directory } from '../file/directory.js';
import { managed } from '../file/managed.js';
import { absent, exists, missing, touch } from '../file/presence.js';
import { recurse } from '../file/recurse.js';
import { symlink } from '../file/symlink.js';

export const fileStates: StateSet = {
  'file.absent': absent,
  'file.accumulated': accumulated,
  'file.copy': copy,
  'file.directory': directory,
  'file.exists': exists,
  'file.managed': managed,
  'file.missing': missing,
  'file.recurse': recurse,
  'file.rename': rename,
  'file.symlink': symlink,
  'file.touch': touch,
};
