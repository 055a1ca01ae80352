import { arg, defineState, pending, satisfied } from 'saltern';

export const announced = defineState({
  summary: 'Keeps a flag file that says why the host is down.',
  parameters: { reason: arg.text.required('Shown to whoever asks.') },
  async check({ name, reason }, { salt }) {
    const { reason: old } = await salt('maintenance.status', [name]);
    if (old === reason) return satisfied('Maintenance is announced');
    const changes = { old, new: reason };
    return pending({
      comment: 'Maintenance would be announced',
      changes,
      async apply(host) {
        await host.writeFile(name, `${reason}\n`, { mode: 0o644 });
        return { result: true, comment: 'Announced maintenance', changes };
      },
    });
  },
});
