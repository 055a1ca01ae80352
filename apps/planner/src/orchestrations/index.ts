import { OrchestrationDrafter } from './draft.service.js';
import { OrchestrationHistory } from './history.service.js';
import { OrchestrationService } from './orchestration.service.js';
import { OrchestrationRetention } from './retention.service.js';
import { StepRollouts } from './step-rollouts.service.js';
import { OrchestrationSupervisor } from './supervisor.service.js';

export { OrchestrationsController } from './orchestrations.controller.js';

export const ORCHESTRATION_PROVIDERS = [
  OrchestrationService,
  OrchestrationDrafter,
  OrchestrationHistory,
  OrchestrationSupervisor,
  OrchestrationRetention,
  StepRollouts,
];
