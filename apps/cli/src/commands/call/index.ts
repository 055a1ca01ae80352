import { unsupportedSettings } from '@saltern/config';
import { ExitCode, type LogLevel } from '@saltern/contracts';
import { formatProblems, type Problem } from '@saltern/diagnostics';
import { callLocally, parseCall, type Log } from '@saltern/engine';
import { formatReturns, printable } from '@saltern/output';
import { str } from '@saltern/python';
import { Option, type Command } from 'commander';
import { addOutputFlags, openOutput, outputStyle, type OutputFlags } from '../../output-flags.js';
import { addTreeFlags, configFromFlags, type TreeFlags } from '../../tree-flags.js';
import { MetricsFile } from './metrics-file.js';

interface CallFlags extends TreeFlags, OutputFlags {
  readonly retcodePassthrough?: boolean;
  readonly metricsFile?: string;
  readonly logLevel?: string;
  readonly logFile?: string;
  readonly grains?: boolean;
  readonly doc?: boolean;
  readonly parse?: string | boolean;
}

/** Salt's levels, most talkative first. */
const LEVELS = ['all', 'garbage', 'trace', 'debug', 'profile', 'info', 'warning', 'error', 'critical', 'quiet'];

/** Flags of `salt-call` that ask for what Saltern does anyway. */
const ALREADY_SO = [
  '--no-return-event',
  '--refresh-grains-cache',
  '--skip-grains',
  '-t, --timeout <seconds>',
  '--hard-crash',
];
const LOG_FILE_FLAGS = ['--log-file <path>', '--log-file-level <level>'];

const EXAMPLES = `
Examples:
  saltern call state.apply test=True
  saltern call --file-root ./states --pillar-root ./pillar state.apply web
  saltern call --out json grains.get os
  saltern call sys.state_doc file.managed

The exit code is 0 or 1. With --retcode-passthrough it is 1 for an invalid tree, 2 for a failed state and 5 for
an invalid pillar.`;

export function register(program: Command): void {
  const command = program
    .command('call')
    .description('run a function on this machine, with no planner, as salt-call --local does')
    .argument('[function]', 'such as state.apply')
    .argument('[arguments...]', 'values, and KEY=VALUE pairs, read as YAML');
  addOutputFlags(addTreeFlags(command))
    .option('--local', 'accepted for compatibility: a call is always local')
    .option('--retcode-passthrough', "exit with the function's own code")
    .addOption(new Option('-l, --log-level <level>', 'what to print on stderr').choices(LEVELS))
    .option('--metrics-file <path>', "keep this file up to date for node_exporter's textfile collector")
    .option('-g, --grains', 'print the grains')
    .option('-d, --doc', 'describe the function, or all of them')
    .option('--no-parse <keys>', 'keep the values of these keys, separated by commas, as text')
    .addHelpText('after', EXAMPLES)
    .action(async (fun: string | undefined, args: string[], flags: CallFlags) => {
      const words = fun === undefined ? [] : [fun, ...args];
      if (flags.grains) await call(['grains.items'], flags);
      else if (flags.doc) await call(['sys.doc', ...words], flags);
      else if (words.length > 0) await call(words, flags);
      else command.help({ error: true });
    });
  for (const flag of [...ALREADY_SO, ...LOG_FILE_FLAGS]) command.addOption(new Option(flag).hideHelp());
}

async function call(words: readonly string[], flags: CallFlags): Promise<void> {
  const config = configFromFlags(flags);
  const style = outputStyle(flags, config);
  const write = openOutput(flags);
  const threshold = LEVELS.indexOf(flags.logLevel ?? str(config.opts.get('log_level') ?? 'warning'));
  const say = (level: LogLevel, text: string) => {
    if (text && LEVELS.indexOf(level) >= threshold) process.stderr.write(`${printable(text)}\n`);
  };
  const log: Log = (level, message) => say(level, `${level}: ${message}`);
  const warn = (warnings: readonly Problem[]) => say('warning', formatProblems(warnings));
  warn(unsupportedSettings(config));
  if (flags.logFile && flags.logFile !== '/dev/null')
    log('warning', 'Saltern writes no log file. Its log is on stderr.');

  const request = parseCall(words, typeof flags.parse === 'string' ? flags.parse.split(',') : []);
  const metrics =
    flags.metricsFile === undefined
      ? undefined
      : new MetricsFile(flags.metricsFile, config, (message) => log('warning', message));
  const outcome = await callLocally(request, config, {
    cancellation: cancelOnSignals,
    log,
    warn,
    onStage: metrics?.noteStage,
  });
  write(formatReturns([['local', outcome]], style));
  process.exitCode = flags.retcodePassthrough || outcome.exitCode === ExitCode.ok ? outcome.exitCode : 1;
  await metrics?.record(request, outcome);
}

/** Commands run in process groups of their own, which Ctrl-C does not reach. A second signal ends Saltern itself. */
function cancelOnSignals(): AbortSignal {
  const cancel = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => cancel.abort());
  return cancel.signal;
}
