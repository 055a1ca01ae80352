// A library imports only those before it.
const LIBRARIES = [
  'authoring',
  'diagnostics',
  'python',
  'contracts',
  'jinja',
  'host',
  'render',
  'config',
  'compile',
  'plan',
  'states',
  'run',
  'extensions',
  'engine',
  'queue',
  'monitoring',
  'output',
  'orchestration',
  'compat',
];
const TESTS = '\\.spec\\.ts$|/testing/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...LIBRARIES.map((library, index) =>
      forbid(
        `${library}-imports-only-earlier-libraries`,
        { path: `^libs/${library}/` },
        { path: '^(libs|apps)/', pathNot: `^libs/(${LIBRARIES.slice(0, index + 1).join('|')})/` },
      ),
    ),
    forbid('apps-are-independent', { path: '^apps/([^/]+)/' }, { path: '^apps/', pathNot: '^apps/$1/' }),
    forbid('only-queue-talks-to-redis', { pathNot: '^libs/queue/' }, { path: 'node_modules/(bullmq|ioredis)/' }),
    forbid('nest-stays-in-the-servers', { path: '^(libs|apps/cli)/' }, { path: 'node_modules/@nestjs/' }),
    // A state function reaches the machine through its host, which is read-only until `apply`.
    forbid('states-use-the-host', { path: '^libs/states/' }, { path: '^(node:)?(fs|fs/promises|child_process)$' }),
    forbid('templates-reach-nothing', { path: '^libs/(jinja|python)/' }, { path: '^(node:)?(fs|vm|child_process)' }),
    forbid(
      'the-console-takes-only-types',
      { path: '^apps/console/' },
      { pathNot: '^apps/console/|node_modules/preact/|/printable\\.ts$', dependencyTypesNot: ['type-only'] },
    ),
    forbid('imports-resolve', {}, { couldNotResolve: true }),
  ],
  options: {
    exclude: TESTS,
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
