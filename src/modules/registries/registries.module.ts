import { Module } from '@nestjs/common';
import { OrganizationGrants } from './organization-grants.js';
import { Registries } from './registries.js';
import { StoredRegistryCache } from './stored-registry-cache.js';

@Module({ providers: [OrganizationGrants, Registries, StoredRegistryCache], exports: [Registries] })
export class RegistriesModule {}
