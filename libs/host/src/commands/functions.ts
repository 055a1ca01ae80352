import {
  arg,
  hostFunction,
  HostError,
  ParameterType,
  type FunctionSet,
  type HostFunction,
  type HostFunctionContext,
} from '@saltern/contracts';
import { Dict, sequenceOf, str, type Plain } from '@saltern/python';
import { which } from '../process/index.js';
import { commandParameters, UNSUPPORTED_COMMAND_ARGUMENTS } from './parameters.js';
import { reportOf, runCommand, type CommandOptions, type CommandReport } from './run-command.js';
import { MissingScript, runScript, scriptArguments } from './script.js';
import { renderCommand } from './template.js';

const commandLine = new ParameterType('text or list of text', (value) => sequenceOf(value)?.map(str) ?? str(value));
const saltenv = arg.text.default('base', 'The environment that `salt://` paths and templates come from.');

/** Salt accepts any other keyword, and does nothing with it. */
function warnOfIgnored({ minion, keywords }: HostFunctionContext): void {
  for (const name of keywords.keys()) {
    if (!str(name).startsWith('__')) minion.log('warning', `The argument '${str(name)}' of a command has no effect`);
  }
}

/** Salt uses a shell for a call from the command line, but not for one from a template, unless `cmd_safe` is off. */
function withShellChosen(options: CommandOptions, { minion }: HostFunctionContext): CommandOptions {
  const byDefault = minion.fromCommandLine || minion.config.opts.get('cmd_safe') === false;
  return { ...options, python_shell: options.python_shell ?? byDefault };
}

function passOnExitCode({ retcode }: CommandReport, options: CommandOptions, { minion }: HostFunctionContext): void {
  if (retcode && !options.ignore_retcode) minion.exitWith?.(retcode);
}

function commandFunction(
  summary: string,
  pick: (report: CommandReport) => Plain,
  preset: CommandOptions,
): HostFunction {
  return hostFunction({
    summary,
    parameters: {
      cmd: commandLine.required('The command, or a program and its arguments.'),
      ...commandParameters,
      saltenv,
      raise_err: arg.flag.default(false, 'Make a non-zero exit code an error.'),
    },
    keywords: true,
    unsupported: UNSUPPORTED_COMMAND_ARGUMENTS,
    async call({ cmd, saltenv: env, raise_err, ...given }, context) {
      warnOfIgnored(context);
      const merged = { ...given, ...preset, redirect_stderr: given.redirect_stderr ?? preset.redirect_stderr };
      const chosen = withShellChosen(merged, context);
      const [command, options] =
        typeof cmd === 'string' ? await renderCommand(context.minion, env, cmd, chosen) : [cmd, chosen];
      const report = await runCommand(context.host, command, options);
      if (raise_err && report.retcode && !options.ignore_retcode) {
        throw new HostError(`The command exited with code ${report.retcode}: ${report.stdout}`);
      }
      passOnExitCode(report, options, context);
      return pick(report);
    },
  });
}

function scriptFunction(summary: string, only?: 'retcode'): HostFunction {
  return hostFunction({
    summary,
    parameters: {
      source: arg.text.required('The script: a `salt://` or HTTP(S) address, or a path.'),
      args: scriptArguments.default([], 'Its arguments.'),
      ...commandParameters,
      saltenv,
      context: arg.dict.optional('Variables for its template.'),
    },
    keywords: true,
    unsupported: UNSUPPORTED_COMMAND_ARGUMENTS,
    async call({ source, args, saltenv: env, context: variables, ...given }, context) {
      const script = { source, args, env, variables: new Dict([...context.keywords, ...(variables ?? [])]) };
      // Of the two, Salt renders only this one's script unasked.
      const options = withShellChosen({ ...given, template: given.template ?? (only && 'jinja') }, context);
      if (!options.template) warnOfIgnored(context);
      try {
        const report = await runScript(context.host, context.minion, script, options);
        passOnExitCode(report, options, context);
        return only ? report[only] : reportOf(report);
      } catch (error) {
        if (!(error instanceof MissingScript)) throw error;
        context.minion.log('error', error.message);
        return only ? 1 : error.report;
      }
    },
  });
}

const program = arg.text.required('The name of a program.');

export const commandFunctions: FunctionSet = {
  'cmd.run': commandFunction('Runs a command and gives its output.', (r) => r.stdout, { redirect_stderr: true }),
  'cmd.shell': commandFunction('Runs a command through a shell and gives its output.', (r) => r.stdout, {
    redirect_stderr: true,
    python_shell: true,
  }),
  'cmd.run_all': commandFunction('Runs a command and gives its process ID, exit code and output.', reportOf, {}),
  'cmd.run_stdout': commandFunction('Runs a command and gives its stdout.', (r) => r.stdout, {}),
  'cmd.run_stderr': commandFunction('Runs a command and gives its stderr.', (r) => r.stderr, {}),
  'cmd.retcode': commandFunction('Runs a command and gives its exit code.', (r) => r.retcode, {
    redirect_stderr: true,
  }),
  'cmd.run_bg': commandFunction('Starts a command and gives its process ID.', ({ pid }) => ({ pid }), { bg: true }),
  'cmd.script': scriptFunction('Runs a script and gives its process ID, exit code and output.'),
  'cmd.script_retcode': scriptFunction('Renders and runs a script, and gives its exit code.', 'retcode'),
  'cmd.which': hostFunction({
    summary: 'Gives the path of a program, or None.',
    parameters: { cmd: program },
    call: ({ cmd }) => which(cmd) ?? null,
  }),
  'cmd.which_bin': hostFunction({
    summary: 'Gives the path of the first of several programs that exists, or None.',
    parameters: { cmds: arg.texts.required('The names of the programs.') },
    call: ({ cmds }) => cmds.map((name) => which(name)).find(Boolean) ?? null,
  }),
  'cmd.has_exec': hostFunction({
    summary: 'Tells whether a program exists.',
    parameters: { cmd: program },
    call: ({ cmd }) => which(cmd) !== undefined,
  }),
};
