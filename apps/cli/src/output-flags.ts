import fs from 'node:fs';
import { option } from '@saltern/config';
import { arg, type Config } from '@saltern/contracts';
import { OUTPUT_FORMATS, STATE_OUTPUTS, wantsColor, type OutputStyle } from '@saltern/output';
import { InvalidArgumentError, Option, type Command } from 'commander';

/** The output flags that `salt` and `salt-call` share. */
export interface OutputFlags {
  readonly out?: string;
  readonly output?: string;
  readonly outIndent?: number;
  readonly outFile?: string;
  readonly outFileAppend?: boolean;
  readonly color: boolean;
  readonly forceColor?: boolean;
  readonly stateOutput?: string;
  readonly state_output?: string;
  readonly stateVerbose?: boolean;
  readonly state_verbose?: boolean;
  readonly outputDiff?: boolean;
}

function readSwitch(text: string): boolean {
  if (!/^(true|false)$/i.test(text)) throw new InvalidArgumentError('Use True or False.');
  return text.toLowerCase() === 'true';
}

function readIndent(text: string): number {
  if (!/^-?\d{1,2}$/.test(text)) throw new InvalidArgumentError('Use a small whole number.');
  return Number(text);
}

export function addOutputFlags(command: Command): Command {
  return command
    .addOption(new Option('--out <format>', 'output format').choices(OUTPUT_FORMATS))
    .addOption(new Option('--output <format>').choices(OUTPUT_FORMATS).hideHelp())
    .option('--out-indent <spaces>', 'indentation; a negative number puts JSON on one line', readIndent)
    .option('--out-file <path>', 'write the output to a file, mode 0600')
    .option('--out-file-append', 'add to that file')
    .addOption(new Option('--state-output <mode>', 'how much to show of each state').choices(STATE_OUTPUTS))
    .addOption(new Option('--state_output <mode>').choices(STATE_OUTPUTS).hideHelp())
    .option('--state-verbose <True|False>', 'False hides the states that had nothing to do', readSwitch)
    .addOption(new Option('--state_verbose <True|False>').argParser(readSwitch).hideHelp())
    .option('--output-diff', 'the same as --state-verbose=False')
    .option('--no-color', 'never use colour')
    .option('--force-color', 'use colour even when not on a terminal');
}

/** Flags first, then the configuration's `output`, `state_output` and `state_verbose`. */
export function outputStyle(flags: OutputFlags, config: Config): OutputStyle {
  const hidesQuiet = flags.outputDiff ? false : undefined;
  return {
    format: flags.out ?? flags.output ?? option(config, 'output', arg.choice(...OUTPUT_FORMATS).optional('')),
    indent: flags.outIndent,
    color: flags.forceColor ?? (flags.color && !flags.outFile && wantsColor(process.stdout)),
    stateOutput: flags.stateOutput ?? flags.state_output ?? option(config, 'state_output', arg.text.optional('')),
    stateVerbose:
      hidesQuiet ?? flags.stateVerbose ?? flags.state_verbose ?? option(config, 'state_verbose', arg.flag.optional('')),
  };
}

/** Opens the destination at once, so that a bad path is found before any state has run. */
export function openOutput({ outFile, outFileAppend }: OutputFlags): (text: string) => void {
  if (!outFile) return (text) => void process.stdout.write(text);
  const file = fs.openSync(outFile, outFileAppend ? 'a' : 'w', 0o600);
  return (text) => fs.writeFileSync(file, text);
}
