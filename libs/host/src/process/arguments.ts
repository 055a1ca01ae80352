import { arg, ArgumentError, ParameterType } from '@saltern/contracts';

/** Text that goes to a program as an operand, and so must not look like an option. */
export const operand = new ParameterType('text', (value) => {
  const text = arg.text.read(value);
  if (text === '') throw new ArgumentError('must not be empty');
  if (text.startsWith('-')) throw new ArgumentError('must not start with a dash');
  return text;
});

/** Takes the user and password out of every address in the text. An SSH address keeps its user, which is no secret. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<![\w+])([\w+]+:\/\/)([^/\s]*)@/g, (whole, scheme: string, login: string) =>
    scheme.includes('ssh') && !login.includes(':') ? whole : scheme,
  );
}

export const hasCredentials = (text: string): boolean => withoutCredentials(text) !== text;

/** A list, or text with commas between its items. False is an empty list. */
export const commaList = new ParameterType<readonly string[]>('list, or text with commas', (value) =>
  typeof value === 'string'
    ? value
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean)
    : arg.texts.read(value === false ? [] : value),
);
