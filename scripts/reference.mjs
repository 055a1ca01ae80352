// Writes the two reference pages from what `sys.state_doc` and `sys.doc` say. With --check, it fails if one is out of date.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from './checkout.mjs';

const PAGES = [
  {
    file: 'docs/states.md',
    source: 'sys.state_doc',
    head: '# State functions\n\nEvery state also takes the [requisites and global arguments](requisites.md).',
  },
  {
    file: 'docs/functions.md',
    source: 'sys.doc',
    head: '# Execution functions\n\nFor templates, conditions, slots, `module.run` and the command line.',
  },
];

function describe(source) {
  const empty = fs.mkdtempSync(path.join(os.tmpdir(), 'saltern-reference-'));
  try {
    return JSON.parse(execFileSync(path.join(root, 'bin/saltern'), ['call', '-c', empty, '--out', 'json', source]))
      .local;
  } finally {
    fs.rmSync(empty, { recursive: true });
  }
}

function pageText({ source, head }) {
  const entries = Object.entries(describe(source));
  const moduleOf = (name) => name.split('.')[0];
  const modules = [...new Set(entries.map(([name]) => moduleOf(name)))];
  const sections = modules.flatMap((module) => [
    `## ${module}`,
    ...entries.filter(([name]) => moduleOf(name) === module).map(([name, text]) => `### ${name}\n\n${text}`),
  ]);
  const about = `\`saltern call ${source} NAME\` prints an entry, and \`npm run reference\` writes this page.`;
  return `${[`${head}\n${about}`, modules.map((module) => `[${module}](#${module})`).join(', '), ...sections].join('\n\n')}\n`;
}

for (const page of PAGES) {
  const file = path.join(root, page.file);
  const text = pageText(page);
  if (!process.argv.includes('--check')) fs.writeFileSync(file, text);
  else if (fs.readFileSync(file, 'utf8') !== text) {
    console.error(`${page.file} is out of date. Run: npm run reference`);
    process.exitCode = 1;
  }
}
