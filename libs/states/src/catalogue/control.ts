import type { StateSet } from '@saltern/contracts';
import { query, waitForSuccessfulQuery } from '../http/query.js';
import { untilNoEval } from '../loop/until-no-eval.js';
import { checkPillar } from '../test/check-pillar.js';
import { configurableTestState } from '../test/configurable.js';
import * as fixed from '../test/fixed.js';

export const controlStates: StateSet = {
  'test.nop': fixed.nop,
  'test.succeed_without_changes': fixed.succeedWithoutChanges,
  'test.succeed_with_changes': fixed.succeedWithChanges,
  'test.fail_without_changes': fixed.failWithoutChanges,
  'test.fail_with_changes': fixed.failWithChanges,
  'test.show_notification': fixed.showNotification,
  'test.configurable_test_state': configurableTestState,
  'test.check_pillar': checkPillar,
  'loop.until_no_eval': untilNoEval,
  'http.query': query,
  'http.wait_for_successful_query': waitForSuccessfulQuery,
};
