import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { AdvisoryLibrary } from './advisory-library.js';
import { SyncAdvisories } from './sync-advisories.js';
import { SyncExploitation } from './sync-exploitation.js';
import { SYNC_QUEUE, SyncSchedule } from './sync-schedule.js';

@Module({
  imports: [BullModule.registerQueue({ name: SYNC_QUEUE })],
  providers: [AdvisoryCatalog, AdvisoryLibrary, SyncAdvisories, SyncExploitation, SyncSchedule],
  exports: [AdvisoryCatalog, AdvisoryLibrary],
})
export class AdvisoriesModule {}
