import type { StateSet } from '@saltern/contracts';
import * as alias from '../alias/alias.js';
import { extracted } from '../archive/extracted.js';
import { accumulated } from '../file/accumulated.js';
import { append, prepend } from '../file/append.js';
import { comment, uncomment } from '../file/comment.js';
import { copy, rename } from '../file/copy.js';
import { directory } from '../file/directory.js';
import { blockreplace, line, replace } from '../file/edit.js';
import { keyvalue } from '../file/keyvalue.js';
import { managed } from '../file/managed.js';
import { absent, exists, missing, touch } from '../file/presence.js';
import { recurse } from '../file/recurse.js';
import { serialize } from '../file/serialize.js';
import { symlink } from '../file/symlink.js';
import * as host from '../host/host.js';
import * as ini from '../ini/ini.js';

export const fileStates: StateSet = {
  'alias.absent': alias.absent,
  'alias.present': alias.present,
  'archive.extracted': extracted,
  'file.absent': absent,
  'file.accumulated': accumulated,
  'file.append': append,
  'file.blockreplace': blockreplace,
  'file.comment': comment,
  'file.copy': copy,
  'file.directory': directory,
  'file.exists': exists,
  'file.keyvalue': keyvalue,
  'file.line': line,
  'file.managed': managed,
  'file.missing': missing,
  'file.prepend': prepend,
  'file.recurse': recurse,
  'file.rename': rename,
  'file.replace': replace,
  'file.serialize': serialize,
  'file.symlink': symlink,
  'file.touch': touch,
  'file.uncomment': uncomment,
  'host.absent': host.absent,
  'host.only': host.only,
  'host.present': host.present,
  'ini.options_absent': ini.optionsAbsent,
  'ini.options_present': ini.optionsPresent,
  'ini.sections_absent': ini.sectionsAbsent,
  'ini.sections_present': ini.sectionsPresent,
};
