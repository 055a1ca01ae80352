import { arg, ArgumentError, ParameterType, pending, type Verdict } from '@saltern/contracts';
import { formatCrontab, parseCrontab, readCrontab, writeCrontab, type Crontab } from '@saltern/host/cron';
import { Dict } from '@saltern/python';

export const user = arg.text.default('root', 'Whose crontab.');

/** A line break would add a line of its own to the crontab. */
export const oneLine = new ParameterType('text', (value) => {
  const text = arg.text.read(value).trim();
  if (/[\r\n]/.test(text)) throw new ArgumentError('cannot hold a line break');
  return text;
});

/** `change` is applied to the crontab as it is by then, because a parallel state may have edited it meanwhile. */
export function pendingEdit(owner: string, name: string, deed: string, change: (tab: Crontab) => Crontab): Verdict {
  return pending({
    comment: `${name} would be ${deed} the crontab of ${owner}`,
    changes: {},
    async apply(host) {
      await writeCrontab(host, owner, formatCrontab(change(parseCrontab(await readCrontab(host, owner)))));
      return {
        result: true,
        comment: `${name} was ${deed} the crontab of ${owner}`,
        changes: new Dict([[owner, name]]),
      };
    },
  });
}
