import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from '../../support/until.mjs';

const PROMPT = /\0(\d+)\0/;

// Its jobs end when its input does, which also happens if the test's process dies.
const OPENING = `exec 2>&1; set -o pipefail; trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT; trap 'status=$?' ERR\n`;

/** One bash, which keeps its folder, variables and jobs from one example to the next as a reader's does. */
export class Terminal {
  private readonly bash;
  private readonly exit;
  private screen = '';

  constructor(cwd: string, env: Record<string, string>) {
    this.bash = spawn('bash', ['--norc'], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
    this.exit = once(this.bash, 'exit');
    this.bash.stdout.setEncoding('utf8').on('data', (text) => (this.screen += text));
    this.bash.stdin.on('error', () => undefined).write(OPENING);
  }

  /** `status` is that of the last command that failed. Each of `awaited` may also come later, from a job. */
  async type(script: string, awaited: readonly string[] = []): Promise<{ status: number; output: string }> {
    this.screen = '';
    this.bash.stdin.write(`status=0; {\n${script}\n} </dev/null; printf '\\0%s\\0' $status\n`);
    const [, status] = await this.untilScreen('the commands end', () => PROMPT.exec(this.screen));
    if (status === '0')
      for (const text of awaited) await this.untilScreen(`it shows '${text}'`, () => this.screen.includes(text));
    return { status: Number(status), output: this.screen.replace(PROMPT, '') };
  }

  async close(): Promise<void> {
    this.bash.stdin.end();
    await this.exit;
  }

  private untilScreen(what: string, look) {
    return until(what, look).catch((error) => {
      throw new Error(`${error.message}:\n${this.screen}`);
    });
  }
}
