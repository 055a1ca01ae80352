import { expect, it } from '@jest/globals';
import { treeWith } from './tree.js';

it('parallel states that edit one file keep every edit', async () => {
  const tree = treeWith(
    `
{% for n in range(3) %}
append{{ n }}: {file.append: [name: $ROOT/text, text: line{{ n }}, parallel: true]}
value{{ n }}: {file.keyvalue: [name: $ROOT/text, key: key{{ n }}, value: v, append_if_not_found: true, parallel: true]}
option{{ n }}: {ini.options_present: [name: $ROOT/ini, sections: {main: {key{{ n }}: v}}, parallel: true]}
grain{{ n }}: {grains.present: [value: v, parallel: true]}
{% endfor %}`,
    { text: '', ini: '', 'etc/grains': '{}' },
  );
  await tree.apply();
  const linesOf = (name) => tree.read(name).trim().split('\n').sort();
  expect(linesOf('text')).toEqual(['key0=v', 'key1=v', 'key2=v', 'line0', 'line1', 'line2']);
  expect(linesOf('ini')).toEqual(['[main]', 'key0 = v', 'key1 = v', 'key2 = v']);
  expect(linesOf('etc/grains')).toEqual(['grain0: v', 'grain1: v', 'grain2: v']);
});
