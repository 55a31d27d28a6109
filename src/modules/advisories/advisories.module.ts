import { Module } from '@nestjs/common';
import { AdvisoriesController } from './advisories.controller.js';
import { AdvisoriesService } from './advisories.service.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { FeedProcess } from './feed-process.js';
import { FeedSyncService } from './feed-sync.service.js';

@Module({
  controllers: [AdvisoriesController],
  providers: [AdvisoriesService, AdvisoryCatalog, FeedProcess, FeedSyncService],
  exports: [AdvisoriesService, AdvisoryCatalog],
})
export class AdvisoriesModule {}
