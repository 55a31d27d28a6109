import { Global, Module } from '@nestjs/common';
import { ScheduleModule } from '@nestjs/schedule';
import { BackgroundTasks } from './background-tasks.js';
import { Poller } from './poller.js';

@Global()
@Module({
  imports: [ScheduleModule.forRoot()],
  providers: [BackgroundTasks, Poller],
  exports: [BackgroundTasks, Poller],
})
export class JobsModule {}
