import type { FunctionCall, FunctionSet } from '@saltern/contracts';
import { prepareOrchestration, readOrchestrationCall, type PreparedOrchestration } from '@saltern/orchestration';
import { decodeWire } from '@saltern/python';
import type { OrchestrateRequest } from '../compile/protocol.js';
import type { Workbench } from '../compile/workbench.js';

/** On a compile thread. */
export function renderOrchestration(
  bench: Workbench,
  { planner, trees, call, mayUsePlanner }: OrchestrateRequest,
  functions: FunctionSet,
): Promise<PreparedOrchestration> {
  const site = { id: planner, config: bench.config, ...bench.open(trees), functions, mayUsePlanner };
  return prepareOrchestration(readOrchestrationCall(decodeWire(call) as FunctionCall), site);
}
