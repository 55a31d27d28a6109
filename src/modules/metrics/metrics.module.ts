import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AdvisoriesModule } from '../advisories/advisories.module.js';
import { AdvisoryGauges, BacklogGauges } from './gauges.js';
import { MetricsController } from './metrics.controller.js';

@Module({
  imports: [AdvisoriesModule, DiscoveryModule],
  controllers: [MetricsController],
  providers: [AdvisoryGauges, BacklogGauges],
})
export class MetricsModule {}
