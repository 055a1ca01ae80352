import type { ProblemDetails } from '@saltern/diagnostics';

/** A fault at an offset in the parsed text. `parseYamlText` turns it into a problem in the file as written. */
export class YamlMistake extends Error {
  constructor(
    readonly offset: number,
    message: string,
    readonly details: ProblemDetails = {},
    readonly code = 'yaml-syntax',
  ) {
    super(message);
  }
}

export const QUOTE_IT = { hint: 'Put the value in quotes if it is meant as text.' };
