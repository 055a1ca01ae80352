import { arg, ArgumentError, readArguments, type ArgumentsOf, type Parameters } from '@saltern/contracts';
import type { SourceFile } from '@saltern/diagnostics';
import { Dict, dumpJson, str, type Value } from '@saltern/python';
import { asWritten, dumpYaml, parseJson, parseYaml } from '@saltern/render';

export interface Serializer {
  /** With its final newline. With `unicode`, YAML does not escape what is outside ASCII. */
  write(data: Value, options: Dict, unicode: boolean): string;
  readonly read?: (file: SourceFile) => Value;
}

function readOptions<P extends Parameters>(parameters: P, options: Dict): ArgumentsOf<P> {
  const unknown = [...options.keys()].find((key) => !Object.hasOwn(parameters, str(key)));
  if (unknown === undefined) return readArguments(parameters, options);
  const known = Object.keys(parameters).join(', ') || 'none';
  throw new ArgumentError(
    `Saltern does not support the serializer option '${str(unknown)}'. It has: ${known}`,
    'serializer_opts',
  );
}

const flag = arg.flag.optional('');
const number = arg.integer.optional('');

const yaml: Serializer = {
  write(data, options, unicode) {
    const chosen = readOptions(
      {
        default_flow_style: flag,
        allow_unicode: flag,
        sort_keys: flag,
        explicit_start: flag,
        explicit_end: flag,
        indent: number,
        width: number,
      },
      options,
    );
    const text = dumpYaml(data, {
      flowStyle: options.has('default_flow_style') ? (chosen.default_flow_style ?? null) : false,
      allowUnicode: chosen.allow_unicode ?? unicode,
      sortKeys: chosen.sort_keys === false ? false : 'all',
      explicitStart: chosen.explicit_start,
      indent: chosen.indent,
      width: chosen.width,
    });
    // Salt cuts off the end marker, whether or not it was asked for.
    return text.replace(/\n\.\.\.\n$/, '\n');
  },
  read: parseYaml,
};

const json: Serializer = {
  write(data, options) {
    const chosen = readOptions(
      { sort_keys: flag, ensure_ascii: flag, indent: arg.any.optional(''), separators: arg.texts.default([], '') },
      options,
    );
    const [item = ',', key = ': '] = chosen.separators;
    const asked = typeof chosen.indent === 'number' || typeof chosen.indent === 'string' ? chosen.indent : undefined;
    const style = { indent: options.has('indent') ? asked : 2, sortKeys: chosen.sort_keys ?? true };
    return `${dumpJson(data, { ...style, ensureAscii: chosen.ensure_ascii ?? false, separators: [item, key] })}\n`;
  },
  read: (file) => parseJson(asWritten(file)),
};

const configparser: Serializer = {
  write(data, options) {
    readOptions({}, options);
    const sections = [...sectionOf(data)].sort(([a], [b]) => Number(b === 'DEFAULT') - Number(a === 'DEFAULT'));
    const lines = sections.flatMap(([name, section]) => [
      `[${str(name)}]`,
      ...Array.from(
        sectionOf(section),
        ([key, value]) => `${str(key).toLowerCase()} = ${str(value).replaceAll('\n', '\n\t')}`,
      ),
      '',
    ]);
    return `${lines.join('\n')}\n\n`;
  },
};

function sectionOf(data: Value): Dict {
  if (data instanceof Dict) return data;
  throw new ArgumentError(
    'For configparser, the data must be a mapping of sections, each a mapping of options',
    'dataset',
  );
}

export const SERIALIZERS = { yaml, json, configparser };
