import { Controller, Get } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure } from '../../core/model/errors.js';
import { VERSION } from '../../platform/config/version.js';
import { Database } from '../../platform/database/database.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { settlesWithin } from '../../upstream/registries/settles-within.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';
import { AdvisoryStatusDto } from '../advisories/advisory.dto.js';

const TIMEOUT_MS = 3000;

class LivenessDto {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

class HealthWarningDto {
  @ApiProperty({ example: 'stale-data' }) code!: string;
  @ApiProperty() message!: string;
}

class HealthDto extends LivenessDto {
  @ApiProperty() version!: string;
  @ApiProperty() advisories!: AdvisoryStatusDto;

  @ApiProperty({ type: [HealthWarningDto], description: 'Starter or stale advisories, which make audits incomplete.' })
  warnings!: HealthWarningDto[];
}

@ApiTags('Operations')
@Controller('api/health')
export class HealthController {
  constructor(
    private readonly database: Database,
    private readonly catalog: AdvisoryCatalog,
  ) {}

  @Get()
  @Endpoint({
    summary: 'Say whether requests can be served, and from which advisories',
    access: 'public',
    returns: HealthDto,
    errors: { 503: 'The database is unavailable.' },
  })
  async getHealth(): Promise<HealthDto> {
    await this.database.system().execute('select 1');
    const snapshot = this.catalog.snapshot();
    const gaps = ECOSYSTEMS.flatMap((ecosystem) => snapshot.gaps(ecosystem, []));
    const warnings = [...new Map(gaps.map((gap) => [gap.message, gap])).values()];
    return { status: 'ok', version: VERSION, advisories: snapshot.status, warnings };
  }

  @Get('ready')
  @Endpoint({
    summary: 'Say whether this process should be sent requests',
    access: 'public',
    returns: LivenessDto,
    errors: { 503: 'The database is unavailable, or does not answer.' },
  })
  async getReadiness(): Promise<LivenessDto> {
    const answer = this.database.system().execute('select 1');
    if (!(await settlesWithin(answer, TIMEOUT_MS))) throw new Failure('unavailable', 'The database does not answer.');
    await answer;
    return { status: 'ok' };
  }

  @Get('live')
  @Endpoint({ summary: 'Say that the process is alive', access: 'public', returns: LivenessDto })
  getLiveness(): LivenessDto {
    return { status: 'ok' };
  }
}
