import { Module } from '@nestjs/common';
import { AdvisoriesModule } from '../advisories/advisories.module.js';
import { AdvisoryGauges, BacklogGauges } from './gauges.js';
import { MetricsController } from './metrics.controller.js';

@Module({
  imports: [AdvisoriesModule],
  controllers: [MetricsController],
  providers: [AdvisoryGauges, BacklogGauges],
})
export class MetricsModule {}
