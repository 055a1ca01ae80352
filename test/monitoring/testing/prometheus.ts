import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { freePort, until, type Fleet } from '../../support/fleet/index.js';
import { REPOSITORY } from '../../support/saltern.js';

export const deployed = (file: string) => path.join(REPOSITORY, 'deploy', file);

/** What promtool objects to: nothing, if all is well. */
export function promtool(words: string[], input?: string): string {
  const { status, stdout, stderr, error } = spawnSync('promtool', words, { input, encoding: 'utf8' });
  return status === 0 ? '' : `${error ?? status}\n${stdout}${stderr}`;
}

/** Each series of a scrape, with its value. */
export function seriesIn(exposition: string): Record<string, number> {
  const samples = exposition.matchAll(/^([a-z].*) (\S+)$/gm);
  return Object.fromEntries(Array.from(samples, ([, series, value]) => [series, Number(value)]));
}

/** A real Prometheus with the configuration in deploy/, but for its target and its pace. */
export class Prometheus {
  private constructor(
    private readonly child: ChildProcess,
    private readonly url: string,
  ) {}

  static async launch(fleet: Fleet): Promise<Prometheus> {
    const config = parse(fs.readFileSync(deployed('prometheus/prometheus.yml'), 'utf8'));
    config.global = { scrape_interval: '2s', evaluation_interval: '1s' };
    config.rule_files = config.rule_files.map((file) => deployed(`prometheus/${file}`));
    config.scrape_configs[0].static_configs = [{ targets: [new URL(fleet.metricsUrl).host] }];
    fleet.write('prometheus', { 'prometheus.yml': stringify(config) });
    const address = `127.0.0.1:${await freePort()}`;
    const flags = [
      `--config.file=${fleet.path('prometheus/prometheus.yml')}`,
      `--storage.tsdb.path=${fleet.path('prometheus/data')}`,
      `--web.listen-address=${address}`,
    ];
    return new Prometheus(spawn('prometheus', flags, { stdio: 'ignore' }), `http://${address}`);
  }

  async query(expression: string): Promise<{ metric: Record<string, string>; value: [number, string] }[]> {
    const answer = await (await fetch(`${this.url}/api/v1/query?${new URLSearchParams({ query: expression })}`)).json();
    if (answer.status !== 'success') throw new Error(`${expression}: ${answer.error}`);
    return answer.data.result;
  }

  async value(expression: string): Promise<number> {
    return Number((await this.query(expression))[0]?.value[1]);
  }

  async by(label: string, expression: string): Promise<Record<string, number>> {
    const rows = await this.query(`sum by (${label}) (${expression})`);
    return Object.fromEntries(rows.map(({ metric, value }) => [metric[label], Number(value[1])]));
  }

  /** Resolves once the newest scrape began after this call, and succeeded. */
  async scraped(): Promise<void> {
    const now = Date.now() / 1000;
    await until('Prometheus has scraped', async () => (await this.query(`timestamp(up) > ${now} and up == 1`)).length);
  }

  async stop(): Promise<void> {
    if (this.child.kill('SIGKILL')) await once(this.child, 'exit');
  }
}
