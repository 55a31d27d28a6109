import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { DeliveriesService, FanOutService } from './deliveries.service.js';
import { DELIVERY_TASK } from './delivery-task.js';
import { DeliveryWorker } from './delivery-worker.js';
import { WebhooksController } from './webhooks.controller.js';
import { WebhooksService } from './webhooks.service.js';

@Module({
  imports: [BullModule.registerQueue({ name: DELIVERY_TASK.queue })],
  controllers: [WebhooksController],
  providers: [WebhooksService, DeliveriesService, FanOutService, DeliveryWorker],
})
export class WebhooksModule {}
