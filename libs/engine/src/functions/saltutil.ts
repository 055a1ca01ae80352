import { dataFunction, type FunctionSet } from '@saltern/contracts';

const refresh = (what: string) =>
  dataFunction({
    summary: `Has nothing to do, because every run reads ${what} afresh. It exists so that scripts keep working.`,
    parameters: {},
    rest: true,
    keywords: true,
    call: () => true,
  });

export const saltutilFunctions: FunctionSet = {
  'saltutil.refresh_pillar': refresh('pillar'),
  'saltutil.refresh_grains': refresh('grains'),
  'saltutil.refresh_modules': refresh('the machine'),
};
