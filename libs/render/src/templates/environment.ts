import type { SourceFile } from '@saltern/diagnostics';
import { createEnvironment, type Environment, type ExtensionTag, type Syntax, type Template } from '@saltern/jinja';
import { saltFilters, saltTests } from '../filters/index.js';
import { BoundedCache } from '../source/bounded-cache.js';
import { serializerFilters } from './serializer-filters.js';

const SALT_TAGS: Readonly<Record<string, ExtensionTag>> = {
  import_yaml: { form: 'import', filter: 'load_yaml' },
  import_json: { form: 'import', filter: 'load_json' },
  import_text: { form: 'import', filter: 'load_text' },
  load_yaml: { form: 'capture', filter: 'load_yaml', end: 'endload' },
  load_json: { form: 'capture', filter: 'load_json', end: 'endload' },
  load_text: { form: 'capture', filter: 'load_text', end: 'endload' },
  profile: { form: 'group', end: 'endprofile' },
};

/** Hosts report their own Jinja options, so even the number of environments is bounded. */
const environments = new BoundedCache<Environment>(16 * 1024);
const templates = new BoundedCache<Template>(8 * 1024 * 1024);

/** Jinja with Salt's tags, filters and tests. */
export function environmentFor(syntax: Partial<Syntax>): Environment {
  const key = JSON.stringify(syntax);
  const known = environments.get(key);
  if (known) return known;
  const filters = { ...saltFilters, ...serializerFilters };
  return environments.set(key, createEnvironment({ syntax, tags: SALT_TAGS, filters, tests: saltTests }));
}

/** Compiles each text once, however many files import it and however many hosts it is rendered for. */
export function compileTemplate(file: SourceFile, syntax: Partial<Syntax>): Template {
  const key = JSON.stringify([syntax, file.path, file.secret]) + file.text;
  return templates.get(key) ?? templates.set(key, environmentFor(syntax).compile(file));
}
