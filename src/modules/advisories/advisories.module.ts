import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AdvisoriesService } from './advisories.service.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { FeedSyncService, SYNC_QUEUE } from './feed-sync.service.js';

@Module({
  imports: [BullModule.registerQueue({ name: SYNC_QUEUE })],
  providers: [AdvisoriesService, AdvisoryCatalog, FeedSyncService],
  exports: [AdvisoriesService, AdvisoryCatalog],
})
export class AdvisoriesModule {}
