import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SCOPES } from '../../platform/access/scopes.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { lockUntilCommit } from '../../platform/database/locks.js';
import { Organization } from '../../platform/tenancy/organization.entity.js';
import { ApiKey } from './keys/api-key.entity.js';
import { generateKey, hashKey } from './keys/key-secret.js';
import { Member } from './people/member.entity.js';
import { hashPassword } from './people/password.js';

/** The password and key are present only if they were generated. Secrets from the settings must not be printed. */
export interface FirstCredentials {
  readonly email: string;
  readonly password?: string;
  readonly apiKey?: string;
}

@Injectable()
export class FirstStart {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /** Creates the first organization, its owner and a key with every scope. Returns undefined if they already exist. */
  async run(): Promise<FirstCredentials | undefined> {
    if ((await this.database.system().count(Organization)) > 0) return undefined;

    const given = this.settings.bootstrap;
    const email = given.email ?? 'admin@lockwarden.local';
    const password = given.password ?? randomBytes(15).toString('base64url');
    const passwordHash = await hashPassword(password);
    const { key, hash, prefix } = given.apiKey
      ? { key: undefined, hash: hashKey(given.apiKey), prefix: null }
      : generateKey();

    return this.database.system().transactional(async (em) => {
      await lockUntilCommit(em, 'first start');
      if ((await em.count(Organization)) > 0) return undefined;
      const { id: organizationId } = em.create(Organization, { name: 'Default' });
      await em.flush();
      em.create(Member, { organizationId, email, passwordHash, role: 'owner', instanceAdmin: true });
      em.create(ApiKey, { organizationId, name: 'First key', scopes: [...SCOPES], hash, prefix });
      return { email, password: given.password ? undefined : password, apiKey: key };
    });
  }
}
