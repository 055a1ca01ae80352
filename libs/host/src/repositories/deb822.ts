// The `.sources` format, in which one stanza stands for every combination of its types, addresses and suites.
import { wordsOf, type AptEntry } from './apt-entry.js';

/** The fields whose option is not simply the field's name in lower case. */
const OPTION_OF = new Map(Object.entries({ architectures: 'arch', languages: 'lang', targets: 'target' }));
const FIELD_OF = new Map(Array.from(OPTION_OF, ([field, option]) => [option, field]));
const NOT_OPTIONS = new Set(['types', 'uris', 'suites', 'components', 'enabled']);

/** A key may be written out in Signed-By, over several lines. */
const isVerbatim = (value: string): boolean => value.includes('-----BEGIN');

export function parseStanza(text: string): AptEntry[] {
  const found = text.replace(/^#.*\n?/gm, '').matchAll(/^([\w-]+):(.*(?:\r?\n[ \t].*)*)/gm);
  const fields = new Map(Array.from(found, ([, name = '', value = '']) => [name.toLowerCase(), value]));
  const options = new Map<string, string>();
  for (const [field, value] of fields) {
    if (!NOT_OPTIONS.has(field))
      options.set(OPTION_OF.get(field) ?? field, isVerbatim(value) ? value : wordsOf(value).join());
  }
  const disabled = /^\s*(no|false|off|0)\s*$/i.test(fields.get('enabled') ?? '');
  const shared = { options, comps: wordsOf(fields.get('components')), disabled, comment: '' };
  return wordsOf(fields.get('types')).flatMap((type) =>
    wordsOf(fields.get('uris')).flatMap((uri) =>
      wordsOf(fields.get('suites')).map((dist) => ({ ...shared, type, uri, dist })),
    ),
  );
}

export function formatStanza({ type, uri, dist, comps, options, disabled }: AptEntry): string {
  const fieldName = (option: string): string =>
    (FIELD_OF.get(option) ?? option).replace(/\b\w/g, (c) => c.toUpperCase());
  const lines = [
    `Types: ${type}`,
    `URIs: ${uri}`,
    `Suites: ${dist}`,
    comps.length > 0 && `Components: ${comps.join(' ')}`,
    ...Array.from(
      options,
      ([name, value]) => `${fieldName(name)}:${isVerbatim(value) ? value : ` ${value.replaceAll(',', ' ')}`}`,
    ),
    disabled && 'Enabled: no',
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
