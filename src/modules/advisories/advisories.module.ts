import { Module } from '@nestjs/common';
import { AdvisoriesService } from './advisories.service.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { FeedSyncService } from './feed-sync.service.js';

@Module({
  providers: [AdvisoriesService, AdvisoryCatalog, FeedSyncService],
  exports: [AdvisoriesService, AdvisoryCatalog],
})
export class AdvisoriesModule {}
