import { Module, type DynamicModule } from '@nestjs/common';
import { EventsService } from './events.service.js';
import { MetricsController } from './metrics.controller.js';
import { MetricsSite } from './site.js';
import { StatusService } from './status.service.js';

@Module({ controllers: [MetricsController], providers: [EventsService, StatusService] })
export class MetricsModule {
  static at(site: MetricsSite): DynamicModule {
    return { module: MetricsModule, providers: [{ provide: MetricsSite, useValue: site }] };
  }
}
