import { Controller, Get, StreamableFile } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { Endpoint } from '../../platform/http/endpoint.js';
import { AdvisoriesService } from './advisories.service.js';

const GZIP = 'application/gzip';

@ApiTags('Audit')
@Controller('api/advisories')
export class AdvisoriesController {
  constructor(private readonly advisories: AdvisoriesService) {}

  @Get('download')
  @Endpoint({
    summary: 'Download the advisories, KEV and EPSS, as `lockwarden advisories download` does',
    access: 'audit.run',
    rateLimit: 'audit',
    errors: { 409: 'The service has not loaded any feed.' },
  })
  @ApiResponse({ status: 200, content: { [GZIP]: { schema: { type: 'string', format: 'binary' } } } })
  async downloadAdvisories(): Promise<StreamableFile> {
    return new StreamableFile(await this.advisories.download(), { type: GZIP });
  }
}
