import { applyDecorators, Controller, Get, Param, Query } from '@nestjs/common';
import { ApiParam, ApiTags } from '@nestjs/swagger';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Caller, type Principal } from '../../platform/access/principal.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { PackageLookupDto, PackageLookupQuery } from './package-lookup.dto.js';
import { PackageLookup } from './package-lookup.service.js';

const LookupEndpoint = (summary: string): MethodDecorator =>
  applyDecorators(
    ApiParam({ name: 'ecosystem', enum: ECOSYSTEMS }),
    Endpoint({
      summary,
      access: 'audit.run',
      returns: PackageLookupDto,
      codedErrors: true,
      errors: {
        404: 'The registry has no such package, and no advisory matched.',
        502: 'No version was given, and no registry could name the latest.',
      },
    }),
  );

@ApiTags('Audit')
@Controller('api/registry/:ecosystem')
export class PackageLookupController {
  constructor(private readonly lookup: PackageLookup) {}

  @Get(':name')
  @LookupEndpoint('Describe one package before it is added')
  getPackage(
    @Caller() { organizationId }: Principal,
    @Param('ecosystem') ecosystem: string,
    @Param('name') name: string,
    @Query() query: PackageLookupQuery,
  ): Promise<PackageLookupDto> {
    return this.lookup.describe(organizationId, ecosystem, name, query.version);
  }

  @Get(':scope/:name')
  @LookupEndpoint('Describe a scoped npm package, written with a plain slash')
  getScopedPackage(
    @Caller() { organizationId }: Principal,
    @Param('ecosystem') ecosystem: string,
    @Param('scope') scope: string,
    @Param('name') name: string,
    @Query() query: PackageLookupQuery,
  ): Promise<PackageLookupDto> {
    return this.lookup.describe(organizationId, ecosystem, `${scope}/${name}`, query.version);
  }
}
