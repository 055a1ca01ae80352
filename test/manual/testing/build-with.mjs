// Type-checks the named files of a copy of the source, and bundles that copy's command line: build-with.mjs FILE...
import { build } from 'esbuild';
import ts from 'typescript';

const files = process.argv.slice(2);
const { options } = ts.parseJsonConfigFileContent(
  ts.readConfigFile('tsconfig.json', ts.sys.readFile).config,
  ts.sys,
  '.',
);
const program = ts.createProgram(files, options);
const mistakes = files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
process.stdout.write(ts.formatDiagnostics(mistakes, ts.createCompilerHost(options)));

await build({
  entryPoints: ['apps/cli/src/main.ts'],
  outfile: 'dist/cli.js',
  bundle: true,
  platform: 'node',
  format: 'esm',
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  external: Object.keys(ts.readConfigFile('package.json', ts.sys.readFile).config.devDependencies),
});
