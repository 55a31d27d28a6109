import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Caller, type Principal } from '../../../platform/access/principal.js';
import { Endpoint } from '../../../platform/http/endpoint.js';
import { PageOf, PageQuery, type Page } from '../../../platform/http/paging.js';
import { IdParam } from '../../../platform/http/validation.js';
import { Creation, type CreationRequest } from '../../../platform/idempotency/creation.js';
import { ApiKeyDto, CreateApiKeyDto, CreatedApiKeyDto } from './api-key.dto.js';
import { ApiKeysService } from './api-keys.service.js';

@ApiTags('Access')
@Controller('api/api-keys')
export class ApiKeysController {
  constructor(private readonly keys: ApiKeysService) {}

  @Post()
  @Endpoint({ summary: 'Create a key', access: 'org.admin', status: 201, returns: CreatedApiKeyDto, idempotent: true })
  createApiKey(@Creation() creation: CreationRequest, @Body() body: CreateApiKeyDto): Promise<CreatedApiKeyDto> {
    return this.keys.create(creation, body);
  }

  @Get()
  @Endpoint({ summary: 'List the keys that are not revoked', access: 'org.admin', returns: PageOf(ApiKeyDto) })
  listApiKeys(@Caller() caller: Principal, @Query() query: PageQuery): Promise<Page<ApiKeyDto>> {
    return this.keys.list(caller, query);
  }

  @Delete(':id')
  @Endpoint({ summary: 'Revoke a key at once', access: 'org.admin', status: 204, errors: { 404: 'No such key.' } })
  revokeApiKey(@Caller() caller: Principal, @IdParam('API key') id: string): Promise<void> {
    return this.keys.revoke(caller, id);
  }
}
