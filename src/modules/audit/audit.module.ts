import { Module } from '@nestjs/common';
import { AdvisoriesModule } from '../advisories/advisories.module.js';
import { RegistriesModule } from '../registries/registries.module.js';
import { AuditController } from './audit.controller.js';
import { AuditService } from './audit.service.js';
import { PackageLookupController } from './package-lookup.controller.js';
import { PackageLookup } from './package-lookup.service.js';
import { AuditPool } from './workers/audit-pool.js';

@Module({
  imports: [AdvisoriesModule, RegistriesModule],
  controllers: [AuditController, PackageLookupController],
  providers: [AuditService, AuditPool, PackageLookup],
  exports: [AuditService, AuditPool],
})
export class AuditModule {}
