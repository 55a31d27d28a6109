import registryUrl from 'registry-url';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { NpmClient } from './npm-client.js';
import { NugetClient } from './nuget-client.js';
import type { RegistryClient } from './package-record.js';
import type { RegistryConnection } from './registry-json.js';

interface RegistryKind {
  readonly Client: new (connection: RegistryConnection) => RegistryClient;
  /** Names the setting that holds the default registry's address. */
  readonly setting: string;
  /** Returns the address to use when that setting is empty and the service is online. */
  readonly defaultUrl: () => string;
  /** Says how the registry takes an access token: as a bearer token, or as the password of a basic login. */
  readonly tokenAs: 'bearer' | 'password';
}

/** The packages of an ecosystem that is not listed here are answered `no-registry`. */
export const REGISTRY_CLIENTS: Readonly<Partial<Record<Ecosystem, RegistryKind>>> = {
  npm: { Client: NpmClient, setting: 'NPM_REGISTRY_URL', defaultUrl: registryUrl, tokenAs: 'bearer' },
  nuget: {
    Client: NugetClient,
    setting: 'NUGET_INDEX_URL',
    defaultUrl: () => 'https://api.nuget.org/v3/index.json',
    tokenAs: 'password',
  },
};
