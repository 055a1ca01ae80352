import { EventsService } from './events.service.js';
import { JobsService } from './jobs.service.js';
import { LocalService } from './local.service.js';
import { LoginController } from './login.controller.js';
import { LowstateService } from './lowstate.service.js';
import { JobsRunners } from './runners/jobs.runners.js';
import { ManageRunners } from './runners/manage.runners.js';
import { StateRunners } from './runners/state.runners.js';
import { SaltApiController } from './salt-api.controller.js';

export const SALT_API_CONTROLLERS = [LoginController, SaltApiController];

export const SALT_API_PROVIDERS = [
  ...[LowstateService, LocalService, JobsService, EventsService],
  ...[JobsRunners, ManageRunners, StateRunners],
];
