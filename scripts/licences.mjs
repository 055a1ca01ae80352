// The bundles hold other people's packages, whose licences must travel with them.
import fs from 'node:fs';
import path from 'node:path';

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n');
}

/** One text with the licence of each package that any of these files belongs to. */
export function licencesOf(files) {
  const folders = new Set([...files].flatMap((file) => /.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return `${[...new Set([...folders].map(noticeOf))].sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
