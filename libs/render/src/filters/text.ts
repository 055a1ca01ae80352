import { posix } from 'node:path';
import type { Filter, Filters } from '@saltern/jinja';
import {
  callValue,
  capitalize,
  clockSeconds,
  Dict,
  expectNumber,
  expectText,
  Float,
  getAttribute,
  isHashable,
  isInt,
  isSpace,
  isTruthy,
  joinText,
  multiply,
  parseDecimal,
  parseInteger,
  power,
  PyError,
  replaceMatches,
  replaceText,
  splitText,
  str,
  strftime,
  stripText,
  toList,
  truncateFloat,
  withParameters,
  type Value,
} from '@saltern/python';

function toBool(value: Value): boolean {
  if (typeof value === 'string') return ['yes', '1', 'true'].includes(value.toLowerCase());
  if (isInt(value)) return value > 0;
  // Salt takes a float, a tuple or an undefined value for false.
  return value === true || (!isHashable(value) && isTruthy(value));
}

const truncated = (value: Value) => (value instanceof Float ? truncateFloat(value.value) : value);

export function toNumber(value: Value): Value {
  if (typeof value !== 'string') return isInt(value) ? value : truncateFloat(expectNumber(value));
  const decimal = parseDecimal(value);
  return parseInteger(value) ?? (decimal === undefined ? value : new Float(decimal));
}

function humanToBytes(size: Value, defaultUnit: Value = 'B', metric: Value = false): Value {
  const [, digits = '', written] = /^([\d.]*)\s*(.*)$/s.exec(stripText(str(size))) ?? [];
  const unit = (written || expectText(defaultUnit)).toLowerCase();
  const amount = toNumber(digits);
  if (typeof amount === 'string' || !/^(b|[kmgtpezy](i?b)?)$/.test(unit)) return 0;
  const base = isTruthy(metric) && unit.length === 2 ? 1000 : 1024;
  return truncated(multiply(amount, power(base, 'bkmgtpezy'.indexOf(unit.charAt(0)))));
}

function shellQuote(value: Value): string {
  if (!isTruthy(value)) return "''";
  const text = expectText(value);
  return /[^\w@%+=:,./-]/.test(text) ? `'${replaceText(text, "'", `'"'"'`)}'` : text;
}

function toCamelCase(value: Value, upperFirst: Value = false): string {
  const words = splitText(expectText(value), '_');
  return joinText(words.map((word, index) => (index > 0 || isTruthy(upperFirst) ? capitalize(word) : word)));
}

function toSnakeCase(value: Value): string {
  const wordStart = /(?<=\p{Lowercase})(?=\p{Uppercase})|(?<=[^])(?=\p{Uppercase}\p{Lowercase})/gu;
  return replaceMatches(expectText(value), wordStart, () => '_').toLowerCase();
}

/** Python keeps exactly two leading slashes, and no trailing one. */
function normalPath(path: string): string {
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/, '');
}

/** Unlike in Python's own join, a later part that starts with a slash does not start the path again. */
const pathJoin: Filter = (first, rest, kwargs) => {
  withParameters('use_posixpath?', () => null)(null, [], kwargs);
  const [root = '', ...parts] = [first, ...rest].map((part) => normalPath(expectText(part)));
  return normalPath(joinText([root.replace(/\/$/, ''), ...parts.map((part) => part.replace(/^\/+/, ''))], '/') || root);
};

function formatDate(date: Value, format: Value = '%Y-%m-%d'): string {
  const seconds = date === null ? clockSeconds() : typeof date === 'string' ? parseDate(date) : expectNumber(date);
  return strftime(expectText(format), seconds);
}

/** Salt reads only timestamps unless timelib is installed. The forms in its manual are read here too. */
function parseDate(text: string): number {
  const written = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/.exec(text);
  const local = written && Date.parse(`${written[1]}-${written[2]}-${written[3]}T${written[4] ?? '00:00'}`) / 1000;
  const seconds = text === 'now' ? clockSeconds() : (local ?? parseDecimal(text));
  if (seconds === undefined)
    throw new PyError('ValueError', 'A date must be a timestamp, or be written like 2002-12-25 18:30');
  return seconds;
}

const methodCall: Filter = (owner, [name = null, ...args], kwargs) => {
  const method = getAttribute(owner, expectText(name));
  return method === undefined ? null : callValue(method, args, new Dict(kwargs));
};

export const textFilters: Filters = {
  skip: withParameters('', () => ''),
  to_bool: withParameters('', toBool),
  to_num: withParameters('', toNumber),
  str_to_num: withParameters('', toNumber),
  human_to_bytes: withParameters('default_unit? handle_metric?', humanToBytes),
  is_hex: withParameters('', (value) => typeof value === 'string' && parseInteger(value, 16) !== undefined),
  contains_whitespace: withParameters('', (text) => toList(text).some((each) => isSpace(expectText(each)))),
  quote: withParameters('', shellQuote),
  to_camelcase: withParameters('uppercamel?', toCamelCase),
  to_snake_case: withParameters('', toSnakeCase),
  path_join: pathJoin,
  strftime: withParameters('format?', formatDate),
  date_format: withParameters('format?', formatDate),
  method_call: methodCall,
};
