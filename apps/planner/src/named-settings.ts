import { option, optionOrigin } from '@saltern/config';
import { arg, type Config } from '@saltern/contracts';
import { didYouMean, errorAt, ProblemError, type Origin, type Problem } from '@saltern/diagnostics';
import { Dict, str, toJson } from '@saltern/python';
import { keyOrigin } from '@saltern/render';
import type { z } from 'zod';
import { nameSchema } from './http/validation.js';

export interface Declared<T> {
  readonly value: T;
  readonly origin?: Origin;
}

// Configuration files are in snake case, like Salt's, and the API is in camel case.
const camelCase = (name: string) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A setting that maps names to definitions, such as `schedules`. Every mistake is reported at its line. */
export function readNamed<T>(
  config: Config,
  setting: string,
  schema: z.ZodType<T> & Pick<z.ZodObject, 'shape'>,
): Map<string, Declared<T>> {
  const definitions = option(config, setting, arg.dict.default(new Dict(), ''));
  const declared = new Map<string, Declared<T>>();
  const problems: Problem[] = [];
  for (const [key, definition] of definitions) {
    const name = str(key);
    const origin = keyOrigin(definitions, key) ?? optionOrigin(config.opts, setting);
    const refuse = (field: string | undefined, message: string, hint?: string) => {
      const place = field !== undefined && definition instanceof Dict ? keyOrigin(definition, field) : undefined;
      const subject = [setting, name, field].filter(Boolean).join('.');
      problems.push(errorAt(place ?? origin, 'invalid-config', `${subject}: ${message}`, { hint }));
    };
    for (const { message } of nameSchema.safeParse(name).error?.issues ?? []) refuse(undefined, `the name ${message}`);
    const fields =
      definition instanceof Dict
        ? Array.from(definition, ([field, value]) => [camelCase(str(field)), toJson(value)])
        : undefined;
    const parsed = schema.safeParse(fields && Object.fromEntries(fields));
    if (parsed.success) declared.set(name, { value: parsed.data, origin });
    for (const issue of parsed.error?.issues ?? []) {
      if (issue.code !== 'unrecognized_keys') refuse(issue.path.map(String).map(snakeCase)[0], issue.message);
      else
        for (const field of issue.keys.map(snakeCase)) {
          refuse(field, 'there is no such field', didYouMean(field, Object.keys(schema.shape).map(snakeCase)));
        }
    }
  }
  if (problems.length > 0) throw new ProblemError(problems);
  return declared;
}
