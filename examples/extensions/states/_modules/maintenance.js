import { arg, defineFunction } from 'saltern';
import { readFlag } from '../_utils/flag-file.js';

export const status = defineFunction({
  summary: 'Says whether this host is down for maintenance, and why.',
  parameters: { path: arg.text.default('/run/maintenance', 'The flag file.') },
  async call({ path }, { grains, salt }) {
    const reason = readFlag(path);
    const contact = await salt('pillar.get', ['maintenance:contact', 'nobody']);
    return { host: grains.id, down: reason !== null, reason, contact };
  },
});
