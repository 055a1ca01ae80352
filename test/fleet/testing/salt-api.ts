import type { Fleet } from '../../support/fleet/index.js';

/** What pepper sends with every request. */
const PEPPER_HEADERS = { accept: 'application/json', 'x-requested-with': 'XMLHttpRequest' };

/** A client of salt-api's protocol, which sends its requests as pepper does. */
export class SaltClient {
  constructor(
    private readonly fleet: Fleet,
    readonly session?: string,
    private readonly planner = 0,
  ) {}

  static async login(fleet: Fleet, password: string): Promise<SaltClient> {
    const { body } = await new SaltClient(fleet).post('/login', { username: 'ci', password, eauth: 'pam' });
    return new SaltClient(fleet, body.return[0].token);
  }

  at(planner: number): SaltClient {
    return new SaltClient(this.fleet, this.session, planner);
  }

  post(route: string, body: unknown, headers = {}) {
    return this.send('POST', route, body, headers);
  }

  get(route: string, headers = {}) {
    return this.send('GET', route, undefined, headers);
  }

  /** The return of one command. */
  async low(lowstate: object) {
    const { status, body } = await this.post('/', [lowstate]);
    if (status !== 200) throw new Error(`${status}: ${body.message}`);
    return body.return[0];
  }

  runner(fun: string, kwarg = {}) {
    return this.low({ client: 'runner', fun, kwarg });
  }

  /** Resolves once the stream is open. `events` then fills up, and `ended` is set when the planner closes it. */
  async listen() {
    const response = await fetch(`${this.fleet.planners[this.planner].url}/events?token=${this.session}`);
    const stream = { events: [], ended: false };
    void (async () => {
      let text = '';
      for await (const more of response.body.pipeThrough(new TextDecoderStream())) {
        text += more;
        stream.events = Array.from(text.matchAll(/^tag: .*\ndata: (.*)\n\n/gm), ([, data]) => JSON.parse(data));
      }
      stream.ended = true;
    })().catch(() => undefined);
    return stream;
  }

  private send(method: string, route: string, body: unknown, more: object) {
    const headers = { ...PEPPER_HEADERS, ...(this.session && { 'x-auth-token': this.session }), ...more };
    return this.fleet.api(method, route, { body, headers, token: null, planner: this.planner });
  }
}

/** The lowstate that `pepper TARGET FUNCTION ARG...` sends. */
export const pepper = (tgt: string, fun: string, ...arg: unknown[]) => ({
  client: 'local',
  tgt_type: 'glob',
  tgt,
  fun,
  batch: null,
  arg,
  full_return: true,
});
