import { Module } from '@nestjs/common';
import { AdvisoriesModule } from '../advisories/advisories.module.js';
import { CurrentStates } from './current-states.js';
import { DecideTriage } from './decide-triage.js';
import { Exposure } from './exposure.js';
import { FindingWriter } from './finding-writer.js';
import { Findings } from './findings.service.js';
import { Overview } from './overview.js';
import { PackagesController } from './packages.controller.js';
import { RematchProjects } from './rematch-projects.js';
import { VulnerabilitiesController } from './vulnerabilities.controller.js';

@Module({
  imports: [AdvisoriesModule],
  controllers: [VulnerabilitiesController, PackagesController],
  providers: [Exposure, CurrentStates, FindingWriter, RematchProjects, Findings, Overview, DecideTriage],
  exports: [Exposure, CurrentStates],
})
export class VulnerabilitiesModule {}
