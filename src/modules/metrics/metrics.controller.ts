import { Controller, Get, Res, UseGuards } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Registry } from 'prom-client';
import { Failure } from '../../core/model/errors.js';
import { WholeOrganizationGuard } from '../../platform/access/access.guard.js';
import { Caller, type Principal } from '../../platform/access/principal.js';
import { Database } from '../../platform/database/database.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { Metrics } from '../../platform/metrics/metrics.js';
import { Organization } from '../../platform/tenancy/organization.entity.js';
import { AdvisoryGauges, BacklogGauges } from './gauges.js';

@ApiTags('Operations')
@Controller('api/metrics')
@UseGuards(WholeOrganizationGuard)
export class MetricsController {
  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
    private readonly advisories: AdvisoryGauges,
    private readonly backlog: BacklogGauges,
  ) {}

  @Get()
  @ApiResponse({ status: 200, content: { 'text/plain': { schema: { type: 'string' } } } })
  @Endpoint({
    summary: "Give this process's metrics as Prometheus text",
    access: 'metrics.read',
    errors: { 403: 'The caller lacks the scope, is a narrowed key, or is not of the first organization.' },
  })
  async getMetrics(@Caller() caller: Principal, @Res({ passthrough: true }) response: Response): Promise<string> {
    const [first] = await this.database.system().findAll(Organization, { orderBy: { createdAt: 'asc' }, limit: 1 });
    if (caller.organizationId !== first?.id) {
      throw new Failure('forbidden', 'Metrics cover every organization, so only the first one may read them.');
    }
    const all = Registry.merge([this.metrics.registry, this.advisories.read(), await this.backlog.read()]);
    const text = await all.metrics();
    response.type(all.contentType);
    return text;
  }
}
